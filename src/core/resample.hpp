// Between an image's grid and a coarser one over the same extent.
#pragma once

#include <cstddef>
#include <vector>

#include "core/layout.hpp"
#include "core/view.hpp"
#include "sfumato/field.hpp"
#include "sfumato/image.hpp"

namespace sfumato {

/// A grid of about `pixels` or fewer, with cells as near to cubes as they can be without being finer than `grid`'s.
/// An axis of several pixels keeps at least two.
[[nodiscard]] Grid reduced_grid(const Grid& grid, std::size_t pixels);

/// The mean linear light of the selected pixels in each cell of `coarse`, as float64. NaN where there are none.
[[nodiscard]] Image reduce(const Selection& selection, Transfer transfer, const Grid& coarse);

/// Multilinear interpolation between the cell centres of a packed float32 image of one channel.
class Enlarger {
 public:
  /// The grids have the same number of axes.
  Enlarger(Image coarse, const Grid& fine);

  /// For a run of `Layout(fine)`.
  void read(const Run& run, float* values) const;

 private:
  /// A fine pixel lies `share` of the way from the cell `index` to the next.
  struct Tap {
    std::size_t index;
    float share;
  };

  [[nodiscard]] Tap tap(std::size_t axis, std::size_t position) const;

  Image coarse_;
  /// In the axes of the fine layout.
  Position sizes_{1, 1, 1};
  Position steps_{};
  std::array<double, max_axes> ratios_{1, 1, 1};
};

}  // namespace sfumato
