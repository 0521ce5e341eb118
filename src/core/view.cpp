#include "core/view.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/sample_type.hpp"
#include "core/text.hpp"
#include "sfumato/error.hpp"

namespace sfumato {

void check_view(const std::string& name, const ImageView& view) {
  if (view.channels == 0 || view.channels > max_channels) {
    throw InvalidArgument(
        name, "must have 1 to " + std::to_string(max_channels) + " channels, not " + std::to_string(view.channels));
  }
  if (view.data == nullptr) throw InvalidArgument(name, "has no data");
}

void check_companion(const std::string& name, const ImageView& view, const Grid& grid) {
  check_view(name, view);
  if (view.grid.shape() != grid.shape()) {
    throw InvalidArgument(name, "has shape " + to_text(view.grid) + ", but the image has shape " + to_text(grid));
  }
  if (view.channels != 1) throw InvalidArgument(name, "must have one channel, not " + std::to_string(view.channels));
}

ImageView channel_of(const ImageView& view, std::size_t channel) {
  ImageView single = view;
  single.data = locate(view, 0, channel).first;
  single.channels = 1;
  return single;
}

RunAddress locate(const ImageView& view, std::size_t index, std::size_t channel) {
  std::ptrdiff_t offset = static_cast<std::ptrdiff_t>(channel) * view.channel_stride;
  std::optional<std::ptrdiff_t> step;
  for (std::size_t axis = view.grid.axes(); axis-- > 0;) {
    const std::size_t size = view.grid.shape()[axis];
    offset += static_cast<std::ptrdiff_t>(index % size) * view.strides[axis];
    index /= size;
    if (size > 1 && !step) step = view.strides[axis];
  }
  return {static_cast<const std::byte*>(view.data) + offset, step.value_or(0)};
}

void read_samples(SampleType type, RunAddress from, std::size_t count, double* values) {
  visit(type, [&]<class T>(T) {
    for (std::size_t x = 0; x < count; ++x) {
      values[x] = static_cast<double>(load_sample<T>(from.at(x)));
    }
  });
}

bool Selection::everything() const {
  return !mask && !alpha && is_integer(colours.type);
}

void Selection::read(std::size_t index, std::size_t count, float* selected) const {
  std::fill_n(selected, count, 1.0F);
  std::array<double, max_run> values;
  const auto keep_if = [&](const ImageView& view, std::size_t channel, auto test) {
    read_samples(view.type, locate(view, index, channel), count, values.data());
    for (std::size_t x = 0; x < count; ++x) selected[x] = test(values[x]) ? selected[x] : 0.0F;
  };
  // NaN counts as zero: a scan's mask often has it outside the head.
  const auto nonzero = [](double value) { return std::abs(value) > 0; };
  if (mask) keep_if(*mask, 0, nonzero);
  if (alpha) keep_if(*alpha, 0, nonzero);
  if (is_integer(colours.type)) return;
  for (std::size_t channel = 0; channel < colours.channels; ++channel) {
    keep_if(colours, channel, [](double value) { return std::isfinite(value); });
  }
}

}  // namespace sfumato
