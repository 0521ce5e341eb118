#include "shading/field_step.hpp"

#include <algorithm>
#include <utility>

#include "continuous/conjugate_gradients.hpp"
#include "continuous/differences.hpp"
#include "continuous/primal_dual.hpp"
#include "core/parallel.hpp"
#include "shading/joint_step.hpp"

namespace sfumato {
namespace {

// Differences smaller than this between values in [-1, 1] are rounding.
constexpr double resolution = 1e-7;

// Both steps that solve a linear system.
class LinearStep : public FieldStep {
 public:
  LinearStep(const Layout& layout, const FieldStepOptions& options, EdgePlanes edges)
      : edges_(std::move(edges)),
        solver_(layout),
        // The first steps gain most and decide which minimum EM heads for, so they are solved the most exactly.
        accuracy_{.tolerance = options.tight ? tight : 0.1, .max_last_gain = 7e-6 * options.samples} {}

  void improve(std::span<const Gaussian> gaussians, const Moments& moments, GreyResponse& response,
               const Plane& shading, Plane& next, Monitor& monitor) override {
    constexpr double damping = 1e-4;
    solver_.minimize(eliminate_means(gaussians, moments, damping, response), edges_, shading, next, accuracy_, monitor);
  }

  bool tighten() override { return std::exchange(accuracy_.tolerance, tight) > tight; }

 protected:
  EdgePlanes edges_;

 private:
  static constexpr double tight = 1e-8;

  ConjugateGradients solver_;
  ConjugateGradientOptions accuracy_;
};

class QuadraticStep final : public LinearStep {
 public:
  QuadraticStep(const Layout& layout, const FieldStepOptions& options)
      : LinearStep(layout, options, uniform_edges(layout, options.gamma)), gamma_(options.gamma) {}

  [[nodiscard]] double prior_energy(const Plane& shading) const override {
    return gamma_ / 2 * squared_variation(shading);
  }

 private:
  double gamma_;
};

class PrimalTvStep final : public LinearStep {
 public:
  PrimalTvStep(const Layout& layout, const FieldStepOptions& options)
      : LinearStep(layout, options, make_edge_planes(layout)),
        stiffness_(options.gamma / 2),
        epsilon_(std::max(options.epsilon, resolution / layout.finest_spacing())),
        bias_(stiffness_ * static_cast<double>(layout.pixels())),
        final_epsilon_(std::max(options.tolerance * options.samples / bias_, resolution / layout.finest_spacing())) {}

  [[nodiscard]] double prior_energy(const Plane& shading) const override {
    return stiffness_ * total_variation(shading);
  }

  void improve(std::span<const Gaussian> gaussians, const Moments& moments, GreyResponse& response,
               const Plane& shading, Plane& next, Monitor& monitor) override {
    reweigh_edges(shading, stiffness_, epsilon_, edges_);
    LinearStep::improve(gaussians, moments, response, shading, next, monitor);
  }

  [[nodiscard]] double negligible_gain() const override {
    return epsilon_ > final_epsilon_ ? 1e-3 * bias_ * epsilon_ : 0;
  }

  bool tighten() override {
    if (epsilon_ <= final_epsilon_) return LinearStep::tighten();
    epsilon_ = std::max(epsilon_ / 4, final_epsilon_);
    return true;
  }

 private:
  double stiffness_;
  double epsilon_;
  /// Rounding the corner changes the energy by up to about this times epsilon.
  double bias_;
  double final_epsilon_;
};

class DualTvStep final : public FieldStep {
 public:
  DualTvStep(const Plane& shading, const FieldStepOptions& options)
      : stiffness_(options.gamma / 2), solver_(shading.layout()) {
    const Layout& layout = shading.layout();
    gradient_directions(shading, solver_.dual());
    const double rounding =
        stiffness_ * static_cast<double>(layout.pixels()) * resolution / 4 / layout.finest_spacing();
    accuracy_ = {.absolute_gap = std::max(options.tolerance * options.samples, rounding),
                 .relative_gap = options.tight ? 0.0 : 1.0,
                 .max_iterations = 2000};
  }

  [[nodiscard]] double prior_energy(const Plane& shading) const override {
    return stiffness_ * total_variation(shading);
  }

  void improve(std::span<const Gaussian> gaussians, const Moments& moments, GreyResponse& response,
               const Plane& shading, Plane& next, Monitor& monitor) override {
    // The gap grows with the inverse of this, where the prior alone sets the shading of a component.
    constexpr double damping = 1e-2;
    anchor_unseen(gaussians, response.weights);
    const PrimalDualResult result = solver_.minimize(eliminate_means(gaussians, moments, damping, response), stiffness_,
                                                     shading, next, accuracy_, monitor);
    certified_ = result.closed;
  }

  bool tighten() override {
    if (certified_ || accuracy_.max_iterations > 20000) return false;
    accuracy_.max_iterations *= 4;
    return true;
  }

  [[nodiscard]] bool exact() const override { return certified_; }

 private:
  // Outside the mask there is no weight, and (30) would divide by zero. A proximal term gives those pixels one.
  static void anchor_unseen(std::span<const Gaussian> gaussians, Plane& weights) {
    const auto softest = std::min_element(gaussians.begin(), gaussians.end(),
                                          [](const auto& a, const auto& b) { return a.stiffness < b.stiffness; });
    const float anchor = 0.1F * softest->stiffness;
    for_each_chunk(weights.layout(), [&](const Chunk& chunk) {
      for (const Run run : chunk) {
        std::transform(weights.at(run), weights.at(run) + run.count, weights.at(run),
                       [anchor](float weight) { return std::max(weight, anchor); });
      }
    });
  }

  double stiffness_;
  PrimalDual solver_;
  PrimalDualOptions accuracy_;
  bool certified_ = false;
};

}  // namespace

std::unique_ptr<FieldStep> quadratic_step(const Layout& layout, const FieldStepOptions& options) {
  return std::make_unique<QuadraticStep>(layout, options);
}

std::unique_ptr<FieldStep> primal_tv_step(const Layout& layout, const FieldStepOptions& options) {
  return std::make_unique<PrimalTvStep>(layout, options);
}

std::unique_ptr<FieldStep> dual_tv_step(const Plane& shading, const FieldStepOptions& options) {
  return std::make_unique<DualTvStep>(shading, options);
}

}  // namespace sfumato
