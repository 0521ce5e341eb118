// What the tests share: random inputs, and slow answers in double precision that owe nothing to the library.
#pragma once

#include <cstddef>
#include <functional>
#include <random>
#include <vector>

#include "core/plane.hpp"
#include "sfumato/sfumato.hpp"

namespace sfumato::test {

/// Row-major, with any channels interleaved.
using Values = std::vector<double>;
using Random = std::mt19937_64;

/// Checks `property` on random grids of 1 to 3 axes with random spacings, from a fixed seed, and shrinks a failure.
/// The property makes GoogleTest assertions.
void for_all_grids(std::size_t max_pixels, const std::function<void(const Grid&, Random&)>& property, int cases = 30);

/// Runs `body` once with each instruction set that this CPU and build have.
void for_each_target(const std::function<void()>& body);

[[nodiscard]] Values uniform(std::size_t count, double low, double high, Random& random);
[[nodiscard]] Plane to_plane(const Values& values, const Grid& grid);
[[nodiscard]] Values to_values(const Plane& plane);
[[nodiscard]] Values to_values(const Image& image);
[[nodiscard]] ImageView view_of(const Values& values, const Grid& grid, std::size_t channels = 1);
/// Rounded to the nearest value of the type.
[[nodiscard]] Image to_type(const Values& values, SampleType type, const Grid& grid, std::size_t channels = 1);

/// Infinite if the sizes differ or a value is NaN.
[[nodiscard]] double max_difference(const Values& a, const Values& b);
/// The root mean square of a - b, after taking off its mean.
[[nodiscard]] double spread_of_difference(const Values& a, const Values& b);
[[nodiscard]] double mean(const Values& values);

[[nodiscard]] Values times(Values values, double factor);
/// From sRGB to linear light, and back.
[[nodiscard]] double decode(double value);
[[nodiscard]] double encode(double light);

struct Edge {
  std::size_t from;
  std::size_t to;
  /// Of the `Layout`.
  std::size_t axis;
  double length;
};

[[nodiscard]] std::vector<Edge> edges_of(const Grid& grid);
/// |grad field| at each pixel.
[[nodiscard]] Values slopes(const Values& field, const Grid& grid);

class Matrix {
 public:
  explicit Matrix(std::size_t size) : size_(size), entries_(size * size) {}

  double& operator()(std::size_t row, std::size_t column) { return entries_[row * size_ + column]; }
  /// Adds the matrix of weight (x_i - x_j)^2 / 2.
  void tie(std::size_t i, std::size_t j, double weight);
  /// By Gaussian elimination with partial pivoting.
  [[nodiscard]] Values solve(Values right_side) const;
  [[nodiscard]] double log_determinant() const;

 private:
  Values eliminate(Values& right_side) const;

  std::size_t size_;
  Values entries_;
};

[[nodiscard]] Matrix covariance_of(const Mixture& mixture, std::size_t k);
/// A mixture with means in the unit cube and variances from about `variance` to three times that.
[[nodiscard]] Mixture random_mixture(std::size_t components, std::size_t channels, double variance, Random& random);

struct Posterior {
  Values log_densities;
  /// Points x components.
  Values responsibilities;
};

[[nodiscard]] Posterior posterior(const Values& points, const Mixture& mixture);

/// Blocks of a few flat colours with noise, under a shading that is known.
struct Scene {
  Grid grid;
  std::size_t channels;
  Values unshaded;
  Values shading;
  /// Their sum.
  Values image;
};

/// The shading is a smooth wave, plus a step of `jump` across the middle of the last axis.
[[nodiscard]] Scene make_scene(const Grid& grid, std::size_t channels, std::size_t colours, double jump,
                               Random& random);

}  // namespace sfumato::test
