#include "shading/labels.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/filters.hpp"
#include "core/pixelwise.hpp"

namespace sfumato {
namespace {

constexpr std::array<float, 3> neighbourhood{1.0F / 3, 1.0F / 3, 1.0F / 3};

}  // namespace

Labels::Labels(const Samples& samples, const RegionMap& regions, const LabelOptions& options)
    : samples_(samples), regions_(regions), options_(options) {
  if (options.potts == 0) return;
  const Layout& layout = samples.layout();
  weights_ = clone(samples.weights);
  own_ = Plane(layout);
  scratch_ = Plane(layout);
  agreement_ = Plane(layout);
  crowding_ = compute([](float weight) { return weight > 0 ? 1.0F : 0.0F; }, samples.weights);
  filter(Blend::weighted_sum, neighbourhood, crowding_, scratch_);
  assign(
      crowding_, [](float share) { return 1 / std::max(share, 0.01F); }, crowding_);
}

LabelPrior Labels::prior() const {
  LabelPrior prior{.bias = bias_, .region_of = regions_.of_component};
  if (!regions_.labels.empty()) prior.regions = &regions_.labels;
  if (!regions_.sure.empty()) prior.inliers = &regions_.sure;
  if (!weights_.empty()) prior.weights = &weights_;
  // A tenth of the pixels, spread over two units in each channel.
  if (options_.outliers) prior.outlier = std::log(0.1F) - static_cast<float>(samples_.channels.size()) * std::log(2.0F);
  return prior;
}

void Labels::update(const Fractions& responsibilities) {
  if (options_.potts == 0) return;
  // At full strength from the start, it would freeze the labels that the uncorrected image suggests.
  const auto potts = static_cast<float>(options_.potts * std::min(1.0, ++updates_ / 3.0));
  fill(0, agreement_);
  for (std::size_t k = 0; k < responsibilities.columns(); ++k) {
    if (bias_.size() == k) bias_.emplace_back(samples_.layout());
    responsibilities.copy_column(k, own_);
    assign(
        own_, [](float share, float weight) { return share / (weight + 1e-20F); }, own_, weights_);
    copy(own_, bias_[k]);
    filter(Blend::weighted_sum, neighbourhood, bias_[k], scratch_);
    assign(
        bias_[k], [potts](float sum, float crowding) { return potts * sum * crowding; }, bias_[k], crowding_);
    assign(
        agreement_, [](float sum, float own, float bias) { return sum + own * bias; }, agreement_, own_, bias_[k]);
  }
  // The floor keeps the responsibilities, which are stored times these weights, precise enough to read back.
  assign(
      weights_,
      [potts](float weight, float agreement) {
        const float square = agreement * agreement / (potts * potts);
        return weight * (0.01F + 0.99F * square * square);
      },
      samples_.weights, agreement_);
}

}  // namespace sfumato
