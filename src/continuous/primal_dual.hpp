// Minimises a data term plus stiffness times the isotropic total variation, to a duality gap.
//
// The accelerated method of Chambolle and Pock (2011, Algorithm 2), with steps scaled by the data weights, which
// must be positive. The coupling is brought up to date only when the gap is measured; the gap itself is exact.
#pragma once

#include <vector>

#include "continuous/data_term.hpp"
#include "core/monitor.hpp"
#include "core/plane.hpp"

namespace sfumato {

struct PrimalDualOptions {
  /// Stop once the gap is below this, or below `relative_gap` times the energy gained.
  double absolute_gap = 0;
  double relative_gap = 0;
  int max_iterations = 1000;
};

struct PrimalDualResult {
  /// The energy before less the energy after. Never negative.
  double gained = 0;
  /// No field gains more than `gained` plus this.
  double gap = 0;
  /// Whether the gap is as small as was asked.
  bool closed = false;
  int iterations = 0;
};

class PrimalDual {
 public:
  explicit PrimalDual(const Layout& layout);

  /// The dual variable: a vector of length at most 1 at each pixel, kept from one call to the next.
  [[nodiscard]] EdgePlanes& dual() { return dual_; }

  /// The data term is about `field`, and the result goes to `next`.
  PrimalDualResult minimize(const DataTerm& data, double stiffness, const Plane& field, Plane& next,
                            const PrimalDualOptions& options, Monitor& monitor);

  /// What the kernels work on.
  struct Planes {
    /// stiffness / weight: how far a unit of divergence moves a pixel.
    Plane reach;
    /// Where the data term alone would put each pixel, with the coupling held.
    Plane target;
    Plane extrapolated;
  };

 private:
  EdgePlanes dual_;
  Planes planes_;
};

}  // namespace sfumato
