#include "core/layout.hpp"

namespace sfumato {

Layout::Layout(const Grid& grid) {
  std::size_t kept = 0;
  for (std::size_t axis = grid.axes(); axis-- > 0;) {
    if (grid.shape()[axis] == 1) continue;
    size_[kept] = grid.shape()[axis];
    spacing_[kept++] = grid.spacing()[axis];
  }
  axes_ = std::max<std::size_t>(kept, 1);
}

double Layout::extent() const {
  double longest = 0;
  for (std::size_t axis = 0; axis < axes_; ++axis) {
    longest = std::max(longest, static_cast<double>(size_[axis]) * spacing_[axis]);
  }
  return longest;
}

Layout Layout::resized(const Position& size) const {
  Layout result = *this;
  result.size_ = size;
  return result;
}

Layout Layout::halved(std::size_t axis) const {
  Layout half = *this;
  half.size_[axis] = divide_up(size_[axis], 2);
  half.spacing_[axis] *= 2;
  return half;
}

std::size_t Layout::runs_per_chunk() const {
  // Enough to outweigh a task's cost, and few enough that a dozen planes of it stay in the L2 cache.
  constexpr std::size_t chunk_pixels = 8192;
  return divide_up(chunk_pixels, std::min(stride(), max_run));
}

Chunk Layout::chunk(std::size_t index) const {
  const std::size_t first = index * runs_per_chunk();
  return {*this, first, std::min(runs_per_chunk(), runs() - first)};
}

Chunk Layout::whole() const {
  return {*this, 0, runs()};
}

Chunk::Iterator::Iterator(const Layout& layout, std::size_t first, std::size_t count)
    : width_(layout.size(0)), height_(layout.size(1)), left_(count) {
  const std::size_t runs_per_row = divide_up(width_, max_run);
  run_.row = first / runs_per_row;
  run_.position = {first % runs_per_row * max_run, run_.row % height_, run_.row / height_};
  measure();
}

}  // namespace sfumato
