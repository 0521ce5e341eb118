#include "continuous/conjugate_gradients.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "continuous/laplacian.hpp"
#include "core/pixelwise.hpp"

namespace sfumato {

ConjugateGradients::ConjugateGradients(const Layout& layout) : multigrid_(layout), direction_(layout), work_(layout) {}

int ConjugateGradients::minimize(const DataTerm& data, const EdgePlanes& edges, const Plane& field, Plane& next,
                                 const ConjugateGradientOptions& options, Monitor& monitor) {
  const Layout& layout = field.layout();
  const Coupling& coupling = data.coupling;
  const ScreenedLaplacian matrix{data.weights, edges};
  multigrid_.update(matrix);

  Plane& residual = data.force;
  subtract_laplacian(edges, field, residual);

  // The step is summed apart from the field, whose rounding stiff edges would magnify.
  Plane& step = next;
  double gained = 0;
  double last_alignment = 0;
  int iterations = 0;
  while (iterations < options.max_iterations && !monitor.cancelled()) {
    const double alignment = multigrid_.cycle(matrix, residual, work_);
    if (!(alignment > 0 && std::isfinite(alignment))) break;
    const auto momentum = static_cast<float>(iterations == 0 ? 0 : alignment / last_alignment);
    last_alignment = alignment;

    const std::vector<double> projection =
        sum_chunks(layout, coupling.gains.size(), [&](const Chunk& chunk, std::span<double> sums) {
          combine(chunk, 1, work_, momentum, direction_);
          if (coupling.columns != nullptr) coupling.columns->project(chunk, direction_, sums);
        });
    const std::vector<float> amounts = coupling.amounts(projection, -1);
    const double curvature = sum_chunks(layout, [&](const Chunk& chunk) {
      matrix.multiply(chunk, direction_, work_);
      coupling.spread(chunk, amounts, work_);
      return dot(chunk, direction_, work_);
    });
    if (!(curvature > 0 && std::isfinite(curvature))) break;

    const double length = alignment / curvature;
    const double gain = length * alignment / 2;
    gained += gain;
    const bool last = gain <= std::min(options.tolerance * gained, options.max_last_gain);
    for_each_chunk(layout, [&](const Chunk& chunk) {
      combine(chunk, static_cast<float>(length), direction_, iterations == 0 ? 0 : 1, step);
      if (!last) combine(chunk, static_cast<float>(-length), work_, 1, residual);
    });
    ++iterations;
    if (last) break;
  }
  combine(1, field, iterations == 0 ? 0 : 1, next);
  return iterations;
}

void smooth(ConjugateGradients& solver, const Plane& values, const Plane& weights, double length, Plane& result,
            Monitor& monitor) {
  Plane force =
      compute([](float value, float weight, float start) { return weight * (value - start); }, values, weights, result);
  const Plane start = clone(result);
  solver.minimize({weights, force}, uniform_edges(values.layout(), length * length), start, result, {.tolerance = 1e-4},
                  monitor);
}

}  // namespace sfumato
