#include "sfumato/image.hpp"

#include <functional>
#include <numeric>
#include <string>
#include <utility>

#include "core/memory.hpp"
#include "core/sample_type.hpp"
#include "core/text.hpp"
#include "sfumato/error.hpp"

namespace sfumato {

Grid::Grid(std::vector<std::size_t> shape, std::vector<double> spacing)
    : shape_(std::move(shape)), spacing_(std::move(spacing)) {
  if (shape_.empty() || axes() > max_axes) {
    throw InvalidArgument("image", "must have 1 to 3 axes besides its channels, not " + std::to_string(axes()));
  }
  const double count = std::accumulate(shape_.begin(), shape_.end(), 1.0, std::multiplies<double>());
  if (count == 0) throw InvalidArgument("image", "is empty: its shape is " + to_text(*this));
  if (count > static_cast<double>(max_pixels)) {
    throw InvalidArgument("image", "has shape " + to_text(*this) + ", over the limit of 2^34 pixels");
  }
  if (spacing_.empty()) spacing_.assign(axes(), 1.0);
  if (spacing_.size() != axes()) {
    throw InvalidArgument("spacing", "must have one value for each of the " + std::to_string(axes()) + " axes, not " +
                                         std::to_string(spacing_.size()));
  }
  for (const double step : spacing_) {
    if (!(step >= 1e-12 && step <= 1e12)) {
      throw InvalidArgument("spacing", "must be from 1e-12 to 1e+12, not " + to_text(step));
    }
  }
}

std::size_t Grid::pixels() const {
  return std::accumulate(shape_.begin(), shape_.end(), std::size_t{1}, std::multiplies<>());
}

std::size_t sample_size(SampleType type) {
  return visit(type, [](auto sample) { return sizeof(sample); });
}

ImageView packed_view(const void* data, SampleType type, const Grid& grid, std::size_t channels) {
  ImageView view{.data = data, .type = type, .grid = grid, .channels = channels};
  view.channel_stride = static_cast<std::ptrdiff_t>(sample_size(type));
  std::size_t stride = sample_size(type) * channels;
  for (std::size_t axis = grid.axes(); axis-- > 0;) {
    view.strides[axis] = static_cast<std::ptrdiff_t>(stride);
    stride *= grid.shape()[axis];
  }
  return view;
}

Image::Image(SampleType type, Grid grid, std::size_t channels)
    : type_(type), grid_(std::move(grid)), channels_(channels), samples_(allocate_bytes(bytes()), FreeAligned()) {}

}  // namespace sfumato
