// Tensor-product cubic B-splines over a layout, with uniform knots. B is the matrix from coefficients to pixels, and
// coefficients are ordered as pixels are, axis 0 fastest. Everything is computed one axis at a time.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "core/plane.hpp"

namespace sfumato {

class Spline {
 public:
  /// Knots are about `knot_spacing` apart, in the units of the spacing, or further if there would be more than
  /// `max_size` coefficients or the knots would come within three pixels.
  Spline(const Layout& layout, double knot_spacing, std::size_t max_size);

  [[nodiscard]] std::size_t size() const { return counts_[0] * counts_[1] * counts_[2]; }

  /// out = B coefficients.
  void evaluate(std::span<const double> coefficients, Plane& out) const;
  /// B' values.
  [[nodiscard]] std::vector<double> project(const Plane& values) const;
  /// matrix += B' diag(weights) B. With an `edge_axis`, the weights are those of the edges along it, and B is
  /// replaced by its slope per pixel at their middles.
  void add_gram(const Plane& weights, std::optional<std::size_t> edge_axis, std::span<double> matrix) const;
  /// matrix += `factor` times that of the squared derivatives of one order, summed over the pixels.
  void add_roughness(std::size_t order, double factor, std::span<double> matrix) const;

  /// A banded matrix from the pixels of one axis: pixel i feeds `width` outputs from `first[i]` on.
  struct Band {
    std::size_t outputs = 1;
    std::size_t width = 1;
    std::vector<std::size_t> first{0};
    std::vector<float> weights{1};
  };

 private:
  using Bands = std::array<const Band*, max_axes>;

  [[nodiscard]] std::vector<double> contract(const Plane& values, const Bands& bands) const;
  /// Adds `entry(bands)` for each pair of coefficients that overlap. `bands` holds, for each axis, four times the lower
  /// of the two indices plus their distance.
  template <class Entry>
  void add_pairs(std::span<double> matrix, const Entry& entry) const;

  Layout layout_;
  Position counts_{1, 1, 1};
  std::array<Band, max_axes> values_;
  std::array<Band, max_axes> products_;
  std::array<Band, max_axes> slope_products_;
};

}  // namespace sfumato
