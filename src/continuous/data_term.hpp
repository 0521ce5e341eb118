// The quadratic data term that the solvers of this folder pair with a prior. Of a step s from the current field:
//
//   s' (W - F G F') s / 2 - force' s
//
// W is diagonal. The low-rank coupling F G F' is what remains of a few global unknowns once they are eliminated.
// The whole matrix must be positive definite wherever W is.
#pragma once

#include <span>
#include <vector>

#include "core/fractions.hpp"
#include "core/plane.hpp"

namespace sfumato {

struct Coupling {
  /// F, or null for no coupling.
  const Fractions* columns = nullptr;
  /// The diagonal of G. Not negative.
  std::vector<double> gains;

  /// F' values.
  [[nodiscard]] std::vector<double> project(const Plane& values) const;
  /// `factor` G projection: spreading these gives `factor` F G F' values.
  [[nodiscard]] std::vector<float> amounts(std::span<const double> projection, double factor) const;
  /// values += F amounts.
  void spread(const Chunk& chunk, std::span<const float> amounts, Plane& values) const;
};

/// What the coupling adds to the inverse of the weights, by Woodbury's identity. The weights must be positive.
class CoupledInverse {
 public:
  CoupledInverse(const Coupling& coupling, const Plane& weights);

  /// Given F' inverse(W) e, the amounts c for which inverse(W - F G F') e = inverse(W) (e + F c).
  [[nodiscard]] std::vector<double> amounts(std::span<const double> projection) const;
  /// Given the same, e' inverse(W - F G F') e - e' inverse(W) e.
  [[nodiscard]] double excess(std::span<const double> projection) const;

 private:
  /// R, row-major, with R' R = inverse(inverse(G) - F' inverse(W) F). Empty if rounding made that singular.
  std::vector<double> root_;
};

struct DataTerm {
  const Plane& weights;
  /// Solvers may overwrite it.
  Plane& force;
  Coupling coupling{};
};

}  // namespace sfumato
