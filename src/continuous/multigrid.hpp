// One V-cycle on a screened Laplacian: a symmetric positive definite approximation of its inverse.
//
// Each level halves the axis with the finest spacing, which copes with any anisotropy, down to a single pixel.
// Damped Jacobi sweeps smooth only where an axis is about to be halved again, so an isotropic grid costs what it
// would if all axes were halved at once.
#pragma once

#include <vector>

#include "continuous/coarsening.hpp"
#include "continuous/laplacian.hpp"
#include "core/plane.hpp"

namespace sfumato {

class Multigrid {
 public:
  explicit Multigrid(const Layout& layout);

  /// Call whenever the matrix changes.
  void update(const ScreenedLaplacian& matrix);
  /// solution ~ inverse(matrix) right_side. Returns their dot product.
  double cycle(const ScreenedLaplacian& matrix, const Plane& right_side, Plane& solution);

 private:
  struct Level {
    /// To the next level.
    Coarsening coarsening;
    Plane coarse_right_side;
    /// Empty if the next level doesn't smooth: its solution then replaces its right side.
    Plane coarse_solution;
    /// Empty if this level doesn't smooth.
    Plane scratch;
  };

  double descend(std::size_t depth, const ScreenedLaplacian& matrix, const Plane& right_side, Plane& solution);

  std::vector<Level> levels_;
};

}  // namespace sfumato
