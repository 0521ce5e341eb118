// The screened Laplacian A = W + L, the matrix of the energy
//
//   sum_pixels weight x^2 / 2 + sum_edges edge (x_here - x_next)^2 / 2.
//
// It is never assembled. Each operation works on a chunk, so that callers can run several while it is in cache.
#pragma once

#include "core/layout.hpp"
#include "core/plane.hpp"

namespace sfumato {

struct ScreenedLaplacian {
  const Plane& weights;
  const EdgePlanes& edges;

  /// out = A x.
  void multiply(const Chunk& chunk, const Plane& x, Plane& out) const;
  /// out = b - A x. `out` may be `b`.
  void residual(const Chunk& chunk, const Plane& b, const Plane& x, Plane& out) const;
  /// A Jacobi sweep: out = x + damping (b - A x) / diagonal(A).
  void relax(const Chunk& chunk, float damping, const Plane& b, const Plane& x, Plane& out) const;
  /// The same from x = 0.
  void relax(const Chunk& chunk, float damping, const Plane& b, Plane& out) const;
};

/// The edges of the energy `stiffness` |grad x|^2 / 2. They take no memory to speak of.
[[nodiscard]] EdgePlanes uniform_edges(const Layout& layout, double stiffness);

/// out -= L x, with the edges alone.
void subtract_laplacian(const EdgePlanes& edges, const Plane& x, Plane& out);
/// out += L x.
void add_laplacian(const EdgePlanes& edges, const Plane& x, Plane& out);
/// The edges of the sum of two such energies.
[[nodiscard]] EdgePlanes sum_edges(const EdgePlanes& first, const EdgePlanes& second);
/// x' L x / 2.
[[nodiscard]] double edge_energy(const EdgePlanes& edges, const Plane& x);

/// The weight of an edge along `axis` in that energy, within the range that the kernels can take.
[[nodiscard]] float edge_weight(const Layout& layout, std::size_t axis, double stiffness);

}  // namespace sfumato
