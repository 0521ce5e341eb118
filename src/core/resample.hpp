// From an image's grid to a coarser one over the same extent.
#pragma once

#include <cstddef>
#include <vector>

#include "core/layout.hpp"
#include "core/plane.hpp"
#include "core/view.hpp"
#include "sfumato/field.hpp"
#include "sfumato/image.hpp"

namespace sfumato {

/// A grid of about `pixels` or fewer, with cells as near to cubes as they can be without being finer than `grid`'s.
/// An axis of several pixels keeps at least two.
[[nodiscard]] Grid reduced_grid(const Grid& grid, std::size_t pixels);

struct Reduced {
  /// The weighted mean of the linear light in each cell, as float64. Zero where there is no weight.
  Image light;
  /// The mean weight.
  Plane weights;
};

/// Pixels on a border between cells are shared by area. `coarse` comes from `reduced_grid`.
[[nodiscard]] Reduced reduce(const Selection& selection, Transfer transfer, const Grid& coarse);

/// The pixel at the middle of each cell of `coarse`, as float64 in the view's units.
[[nodiscard]] Image pick_centres(const ImageView& view, const Grid& coarse);

/// The channels of a float64 image, times `factor`.
[[nodiscard]] std::vector<Plane> to_planes(const Image& image, double factor = 1);

}  // namespace sfumato
