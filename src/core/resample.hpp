// Between an image's grid and a coarser one over the same extent.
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
  /// Pixels in the mask that had no weight because of their values.
  std::size_t left_out = 0;
};

/// `coarse` comes from `reduced_grid`.
[[nodiscard]] Reduced reduce(const Selection& selection, Transfer transfer, const Grid& coarse);

/// The pixel at the middle of each cell of `coarse`, as float64 in the view's units.
[[nodiscard]] Image pick_centres(const ImageView& view, const Grid& coarse);

/// The channels of a float64 image, times `factor`.
[[nodiscard]] std::vector<Plane> to_planes(const Image& image, double factor = 1);

/// Multilinear interpolation between the cell centres of a packed float32 image.
class Enlarger {
 public:
  /// The grids have the same number of axes.
  Enlarger(Image coarse, const Grid& fine);

  /// For a run of `Layout(fine)`.
  void read(const Run& run, std::size_t channel, float* values) const;
  [[nodiscard]] std::size_t channels() const { return coarse_.channels(); }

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
  /// Along axis 0, unless it has the fine grid's size or is too long for a table.
  std::vector<Tap> taps_;
};

/// The channels of a packed float32 image, interpolated onto `grid`.
[[nodiscard]] std::vector<Plane> resample(const Image& image, const Grid& grid);

}  // namespace sfumato
