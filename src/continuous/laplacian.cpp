#include "continuous/laplacian.hpp"

#include <algorithm>

#include "core/pixelwise.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "continuous/laplacian.cpp"
#include <hwy/foreach_target.h>

#include "core/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace sfumato::HWY_NAMESPACE {

// Stores `finish(x, A x, diagonal, b)` at every pixel. What `finish` ignores isn't computed.
template <std::size_t Axes, class Finish>
HWY_INLINE void sweep_axes(const Chunk& chunk, const ScreenedLaplacian& matrix, const Plane& b_plane,
                           const Plane& x_plane, Plane& out_plane, Finish finish) {
  for (const Run run : chunk) {
    const float* weights = matrix.weights.at(run);
    const float* b = b_plane.at(run);
    const float* x = x_plane.at(run);
    float* out = out_plane.at(run);
    const float* neighbours[2 * Axes];
    const float* edges[2 * Axes];
    for (std::size_t axis = 0; axis < Axes; ++axis) {
      neighbours[2 * axis] = x_plane.before(run, axis, x);
      neighbours[2 * axis + 1] = x_plane.after(run, axis, x);
      edges[2 * axis] = matrix.edges[axis].before(run, axis, zero_run.data());
      edges[2 * axis + 1] = neighbours[2 * axis + 1] == x ? zero_run.data() : matrix.edges[axis].at(run);
    }
    for (std::size_t i = 0; i < run.padded; i += lanes) {
      const Vector here = load(x + i);
      Vector diagonal = load(weights + i);
      // Summing differences, not values, keeps a nearly constant field exact under stiff edges.
      Vector product = diagonal * here;
      for (std::size_t side = 0; side < 2 * Axes; ++side) {
        const Vector edge = load(edges[side] + i);
        product = hn::MulAdd(edge, here - load(neighbours[side] + i), product);
        diagonal += edge;
      }
      store(finish(here, product, diagonal, load(b + i)), out + i);
    }
  }
}

template <class Finish>
HWY_INLINE void sweep(const Chunk& chunk, const ScreenedLaplacian& matrix, const Plane& b, const Plane& x, Plane& out,
                      Finish finish) {
  switch (x.layout().axes()) {
    case 1: return sweep_axes<1>(chunk, matrix, b, x, out, finish);
    case 2: return sweep_axes<2>(chunk, matrix, b, x, out, finish);
    default: return sweep_axes<3>(chunk, matrix, b, x, out, finish);
  }
}

void multiply_chunk(const Chunk& chunk, const ScreenedLaplacian& matrix, const Plane& x, Plane& out) {
  sweep(chunk, matrix, x, x, out, [](Vector, Vector product, Vector, Vector) HWY_ATTR { return product; });
}

void residual_chunk(const Chunk& chunk, const ScreenedLaplacian& matrix, const Plane& b, const Plane& x, Plane& out) {
  sweep(chunk, matrix, b, x, out, [](Vector, Vector product, Vector, Vector rhs) HWY_ATTR { return rhs - product; });
}

void relax_chunk(const Chunk& chunk, const ScreenedLaplacian& matrix, float damping, const Plane& b, const Plane& x,
                 Plane& out) {
  sweep(chunk, matrix, b, x, out, [damping](Vector here, Vector product, Vector diagonal, Vector rhs) HWY_ATTR {
    return hn::MulAdd(splat(damping), divide_or_zero(rhs - product, diagonal), here);
  });
}

void relax_zero_chunk(const Chunk& chunk, const ScreenedLaplacian& matrix, float damping, const Plane& b, Plane& out) {
  sweep(chunk, matrix, b, b, out, [damping](Vector, Vector, Vector diagonal, Vector rhs) HWY_ATTR {
    return splat(damping) * divide_or_zero(rhs, diagonal);
  });
}

}  // namespace sfumato::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sfumato {

HWY_EXPORT(multiply_chunk);
HWY_EXPORT(residual_chunk);
HWY_EXPORT(relax_chunk);
HWY_EXPORT(relax_zero_chunk);

void ScreenedLaplacian::multiply(const Chunk& chunk, const Plane& x, Plane& out) const {
  HWY_DYNAMIC_DISPATCH(multiply_chunk)(chunk, *this, x, out);
}

void ScreenedLaplacian::residual(const Chunk& chunk, const Plane& b, const Plane& x, Plane& out) const {
  HWY_DYNAMIC_DISPATCH(residual_chunk)(chunk, *this, b, x, out);
}

void ScreenedLaplacian::relax(const Chunk& chunk, float damping, const Plane& b, const Plane& x, Plane& out) const {
  HWY_DYNAMIC_DISPATCH(relax_chunk)(chunk, *this, damping, b, x, out);
}

void ScreenedLaplacian::relax(const Chunk& chunk, float damping, const Plane& b, Plane& out) const {
  HWY_DYNAMIC_DISPATCH(relax_zero_chunk)(chunk, *this, damping, b, out);
}

void subtract_laplacian(const EdgePlanes& edges, const Plane& x, Plane& out) {
  const Plane no_weights = Plane::repeating(x.layout(), 0, 0);
  for_each_chunk(x.layout(), [&](const Chunk& chunk) {
    ScreenedLaplacian{no_weights, edges}.residual(chunk, out, x, out);
  });
}

void add_laplacian(const EdgePlanes& edges, const Plane& x, Plane& out) {
  subtract_laplacian(edges, compute([](float value) { return -value; }, x), out);
}

EdgePlanes sum_edges(const EdgePlanes& first, const EdgePlanes& second) {
  EdgePlanes edges;
  for (std::size_t axis = 0; axis < first[0].layout().axes(); ++axis) {
    edges[axis] = compute([](float a, float b) { return a + b; }, first[axis], second[axis]);
  }
  return edges;
}

double edge_energy(const EdgePlanes& edges, const Plane& x) {
  Plane product(x.layout());
  subtract_laplacian(edges, x, product);
  return -dot(x, product) / 2;
}

float edge_weight(const Layout& layout, std::size_t axis, double stiffness) {
  return static_cast<float>(std::clamp(stiffness / (layout.spacing(axis) * layout.spacing(axis)), 1e-20, 1e28));
}

EdgePlanes uniform_edges(const Layout& layout, double stiffness) {
  EdgePlanes edges;
  for (std::size_t axis = 0; axis < layout.axes(); ++axis) {
    edges[axis] = Plane::repeating(layout, edge_weight(layout, axis, stiffness), layout.size(0) - (axis == 0 ? 1 : 0));
  }
  return edges;
}

}  // namespace sfumato
#endif
