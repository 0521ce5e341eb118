#include "projected_gradient.hpp"

#include <algorithm>
#include <limits>
#include <vector>

#include "core/parallel.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "projected_gradient.cpp"
#include <hwy/foreach_target.h>

#include "continuous/differences-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace sfumato::HWY_NAMESPACE {

// out = force + stiffness div u, and sums = F' (out / weights).
void pull_chunk(const Chunk& chunk, const DataTerm& data, float stiffness, const EdgePlanes& dual, Plane& out,
                std::span<double> sums) {
  RunValues moved;
  for (const Run run : chunk) {
    const Divergence<2> divergence(dual, run, AxisScales<2>(out.layout()));
    const float* force = data.force.at(run);
    const float* weights = data.weights.at(run);
    float* pulls = out.at(run);
    for (std::size_t i = 0; i < run.padded; i += lanes) {
      const Vector pull = hn::MulAdd(splat(stiffness), divergence.at(i), load(force + i));
      store(pull, pulls + i);
      store(divide_or_zero(pull, load(weights + i)), &moved[i]);
    }
    data.coupling.columns->project(run, moved.data(), sums);
  }
}

void recover_chunk(const Chunk& chunk, const DataTerm& data, std::span<const float> amounts, const Plane& start,
                   Plane& field) {
  for (const Run run : chunk) {
    const float* weights = data.weights.at(run);
    const float* origin = start.at(run);
    float* values = field.at(run);
    data.coupling.columns->spread(run, amounts, values);
    for (std::size_t i = 0; i < run.padded; i += lanes) {
      store(load(origin + i) + divide_or_zero(load(values + i), load(weights + i)), values + i);
    }
  }
}

void project_chunk(const Chunk& chunk, const Plane& field, float step, EdgePlanes& dual) {
  for (const Run run : chunk) {
    const Gradient<2> gradient(field, run, AxisScales<2>(field.layout()));
    float* across = dual[0].at(run);
    float* down = dual[1].at(run);
    for (std::size_t i = 0; i < run.padded; i += lanes) {
      const Vector x = hn::MulAdd(splat(step), gradient.along(0, i), load(across + i));
      const Vector y = hn::MulAdd(splat(step), gradient.along(1, i), load(down + i));
      const Vector scale = splat(1) / hn::Max(splat(1), hn::Sqrt(hn::MulAdd(x, x, y * y)));
      store(x * scale, across + i);
      store(y * scale, down + i);
    }
  }
}

}  // namespace sfumato::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sfumato {

HWY_EXPORT(pull_chunk);
HWY_EXPORT(recover_chunk);
HWY_EXPORT(project_chunk);

Plane bench::projected_gradient(const DataTerm& data, double stiffness, const Plane& shading, EdgePlanes& dual,
                                double step, int iterations) {
  const Layout& layout = shading.layout();
  float lightest = std::numeric_limits<float>::max();
  for (const Run run : layout.whole()) {
    lightest = std::min(lightest, *std::min_element(data.weights.at(run), data.weights.at(run) + run.count));
  }
  const auto length = static_cast<float>(step * lightest / (8 * stiffness));
  const CoupledInverse inverse(data.coupling, data.weights);
  Plane field(layout);
  for (int iteration = 0; iteration < iterations; ++iteration) {
    const std::vector<double> means =
        inverse.amounts(sum_chunks(layout, data.coupling.gains.size(), [&](const Chunk& chunk, std::span<double> sums) {
          HWY_DYNAMIC_DISPATCH(pull_chunk)(chunk, data, static_cast<float>(stiffness), dual, field, sums);
        }));
    const std::vector<float> amounts(means.begin(), means.end());
    for_each_chunk(layout, [&](const Chunk& chunk) {
      HWY_DYNAMIC_DISPATCH(recover_chunk)(chunk, data, amounts, shading, field);
    });
    for_each_chunk(layout, [&](const Chunk& chunk) {
      HWY_DYNAMIC_DISPATCH(project_chunk)(chunk, field, length, dual);
    });
  }
  return field;
}

}  // namespace sfumato
#endif
