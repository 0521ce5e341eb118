// Minimises a data term plus sum_edges edge (x_here - x_next)^2 / 2 by conjugate gradients, preconditioned by
// multigrid on the part without the coupling. Every iteration lowers the energy, so stopping early is safe.
#pragma once

#include <limits>

#include "continuous/data_term.hpp"
#include "continuous/multigrid.hpp"
#include "core/monitor.hpp"
#include "core/plane.hpp"

namespace sfumato {

struct ConjugateGradientOptions {
  /// Stop once an iteration gains less than this share of all the energy gained. The relative error left in the step
  /// is about its square root.
  double tolerance = 1e-10;
  /// But go on while an iteration gains more energy than this.
  double max_last_gain = std::numeric_limits<double>::infinity();
  int max_iterations = 200;
};

class ConjugateGradients {
 public:
  explicit ConjugateGradients(const Layout& layout);

  /// The data term is about `field`, and the result goes to `next`. Overwrites the force. Returns the iterations made.
  int minimize(const DataTerm& data, const EdgePlanes& edges, const Plane& field, Plane& next,
               const ConjugateGradientOptions& options, Monitor& monitor);

 private:
  Multigrid multigrid_;
  Plane direction_;
  /// The preconditioned residual, then the matrix times the direction.
  Plane work_;
};

/// `values` blurred over `length`, in the units of the spacing, by a quadratic prior. That also fills in where there is
/// no weight. Starts from `result`.
void smooth(ConjugateGradients& solver, const Plane& values, const Plane& weights, double length, Plane& result,
            Monitor& monitor);

}  // namespace sfumato
