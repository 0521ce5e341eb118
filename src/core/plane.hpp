// One float per pixel, in a `Layout`.
//
// Kernels work on whole vectors and read neighbours without bounds checks. They rely on the padding after each row,
// and the guards around the plane, holding zeros, and they keep it so.
#pragma once

#include <array>
#include <cstddef>
#include <span>

#include "core/layout.hpp"
#include "core/memory.hpp"

namespace sfumato {

class Plane {
 public:
  /// Holds no values.
  Plane() = default;
  /// All zero.
  explicit Plane(const Layout& layout);
  /// `value` in the first `width` pixels of each row and zero after. One row is stored, so don't write to it.
  [[nodiscard]] static Plane repeating(const Layout& layout, float value, std::size_t width);

  [[nodiscard]] const Layout& layout() const { return layout_; }
  /// Floats from a row to the next; zero in a repeating plane.
  [[nodiscard]] std::size_t stride() const { return stride_; }
  [[nodiscard]] bool empty() const { return storage_ == nullptr; }

  [[nodiscard]] float* at(std::size_t row, std::size_t x) { return storage_.get() + guard + row * stride_ + x; }
  [[nodiscard]] const float* at(std::size_t row, std::size_t x) const {
    return storage_.get() + guard + row * stride_ + x;
  }
  [[nodiscard]] float* at(const Run& run) { return at(run.row, run.position[0]); }
  [[nodiscard]] const float* at(const Run& run) const { return at(run.row, run.position[0]); }

  /// The run one step back along `axis`, or `outside` if there is none. Along axis 0 there always is: the value
  /// before a row is the last of the previous row's storage.
  [[nodiscard]] const float* before(const Run& run, std::size_t axis, const float* outside) const {
    if (axis == 0) return at(run) - 1;
    return run.position[axis] == 0 ? outside : at(run) - layout_.row_step(axis) * stride_;
  }
  /// The same, one step on.
  [[nodiscard]] const float* after(const Run& run, std::size_t axis, const float* outside) const {
    if (axis == 0) return at(run) + 1;
    return run.position[axis] + 1 == layout_.size(axis) ? outside : at(run) + layout_.row_step(axis) * stride_;
  }

 private:
  static constexpr std::size_t guard = max_lanes;

  Plane(const Layout& layout, std::size_t stride);

  Layout layout_;
  std::size_t stride_ = 0;
  Buffer<float> storage_;
};

/// A plane for each axis. The value at a pixel belongs to the edge from it to the next pixel along that axis, and is
/// zero at the end of a row.
using EdgePlanes = std::array<Plane, max_axes>;

[[nodiscard]] EdgePlanes make_edge_planes(const Layout& layout);

/// Room for one run of a kernel's own values.
struct alignas(max_lanes * sizeof(float)) RunValues : std::array<float, max_run> {};

inline constexpr RunValues zero_run{};

void copy(const Plane& from, Plane& to);
/// `value` at every pixel.
void fill(float value, Plane& plane);
/// y = a x + b y.
void combine(const Chunk& chunk, float a, const Plane& x, float b, Plane& y);
void combine(float a, const Plane& x, float b, Plane& y);
[[nodiscard]] double dot(const Chunk& chunk, const Plane& x, const Plane& y);
[[nodiscard]] double dot(const Plane& x, const Plane& y);

/// The sums of weights, weights values and weights values^2.
[[nodiscard]] std::array<double, 3> weighted_sums(const Plane& values, const Plane& weights);

/// A float32 channel for each plane, times `factor`. `grid` must have the planes' layout.
[[nodiscard]] Image to_image(std::span<const Plane> planes, const Grid& grid, double factor = 1);

}  // namespace sfumato
