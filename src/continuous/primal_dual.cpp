#include "continuous/primal_dual.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "continuous/differences.hpp"
#include "core/parallel.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "continuous/primal_dual.cpp"
#include <hwy/foreach_target.h>

#include "continuous/differences-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace sfumato::HWY_NAMESPACE {

using Planes = PrimalDual::Planes;

// Moves the field `share` of the way to the minimiser for this dual, and extrapolates it by `momentum`.
void descend_chunk(const Chunk& chunk, const EdgePlanes& dual, float share, float momentum, Planes& planes,
                   Plane& field) {
  with_axes(field.layout(), [&](auto axes) HWY_ATTR {
    const AxisScales<axes> scales(field.layout());
    const Vector shares = splat(share);
    const Vector momenta = splat(momentum);
    for (const Run run : chunk) {
      const Divergence<axes> divergence(dual, run, scales);
      const float* reach = planes.reach.at(run);
      const float* target = planes.target.at(run);
      float* extrapolated = planes.extrapolated.at(run);
      float* values = field.at(run);
      for (std::size_t i = 0; i < run.padded; i += lanes) {
        const Vector old = load(values + i);
        const Vector step = shares * hn::MulAdd(load(reach + i), divergence.at(i), load(target + i) - old);
        store(old + step, values + i);
        store(hn::MulAdd(momenta, step, old + step), extrapolated + i);
      }
    }
  });
}

// The largest dual step that is stable beside the primal one (Pock and Chambolle 2011), then the projection.
void ascend_chunk(const Chunk& chunk, const Planes& planes, float primal_step, EdgePlanes& dual) {
  with_axes(planes.reach.layout(), [&](auto axes) HWY_ATTR {
    const AxisScales<axes> scales(planes.reach.layout());
    const Vector bound = splat(2 * primal_step * std::inner_product(scales.of, scales.of + axes, scales.of, 0.0F));
    for (const Run run : chunk) {
      const Gradient<axes> gradient(planes.extrapolated, run, scales);
      const float* reach = planes.reach.at(run);
      const float* next_reach[axes];
      float* duals[axes];
      for (std::size_t axis = 0; axis < axes; ++axis) {
        next_reach[axis] = planes.reach.after(run, axis, reach);
        duals[axis] = dual[axis].at(run);
      }
      for (std::size_t i = 0; i < run.padded; i += lanes) {
        Vector farthest = load(next_reach[0] + i);
        for (std::size_t axis = 1; axis < axes; ++axis) farthest = hn::Max(farthest, load(next_reach[axis] + i));
        // Everything is multiplied by the step's inverse, so that one division serves it and the projection.
        const Vector inverse_step = bound * (load(reach + i) + farthest);
        Vector moved[axes];
        Vector square = zero();
        for (std::size_t axis = 0; axis < axes; ++axis) {
          moved[axis] = hn::MulAdd(inverse_step, load(duals[axis] + i), gradient.along(axis, i));
          square = hn::MulAdd(moved[axis], moved[axis], square);
        }
        const Vector scale = divide_or_zero(splat(1), hn::Max(inverse_step, hn::Sqrt(square)));
        for (std::size_t axis = 0; axis < axes; ++axis) store(moved[axis] * scale, duals[axis] + i);
      }
    }
  });
}

// sums: the data energy without its coupling, the variation, its share of the gap, the data term's share of the gap,
// then F' (minimiser for this dual - field). Also renews the target.
void measure_chunk(const Chunk& chunk, const DataTerm& data, std::span<const float> amounts, const Plane& start,
                   const Plane& field, const EdgePlanes& dual, Planes& planes, std::span<double> sums) {
  with_axes(field.layout(), [&](auto axes) HWY_ATTR {
    const AxisScales<axes> scales(field.layout());
    RunValues values;
    for (const Run run : chunk) {
      const Gradient<axes> gradient(field, run, scales);
      const Divergence<axes> divergence(dual, run, scales);
      const float* force = data.force.at(run);
      std::copy_n(force, run.padded, values.data());
      if (data.coupling.columns != nullptr) data.coupling.columns->spread(run, amounts, values.data());
      Vector energy = zero();
      Vector variation = zero();
      Vector slack = zero();
      Vector mismatch = zero();
      for (std::size_t i = 0; i < run.padded; i += lanes) {
        const Vector weight = load(data.weights.at(run) + i);
        const Vector step = load(field.at(run) + i) - load(start.at(run) + i);
        energy = hn::MulAdd(step, hn::MulSub(splat(0.5F) * weight, step, load(force + i)), energy);

        Vector length = hn::Sqrt(gradient.squared_length(i));
        variation += length;
        for (std::size_t axis = 0; axis < axes; ++axis) {
          length = hn::NegMulAdd(load(dual[axis].at(run) + i), gradient.along(axis, i), length);
        }
        slack += length;

        const Vector pulled = divide_or_zero(load(values.data() + i), weight);
        store(load(start.at(run) + i) + pulled, planes.target.at(run) + i);
        const Vector lag = hn::MulAdd(load(planes.reach.at(run) + i), divergence.at(i), pulled - step);
        mismatch = hn::MulAdd(weight * lag, lag, mismatch);
        store(lag, values.data() + i);
      }
      sums[0] += total(energy);
      sums[1] += total(variation);
      sums[2] += total(slack);
      sums[3] += total(mismatch) / 2;
      if (data.coupling.columns != nullptr) data.coupling.columns->project(run, values.data(), sums.subspan(4));
    }
  });
}

}  // namespace sfumato::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sfumato {
namespace {

HWY_EXPORT(descend_chunk);
HWY_EXPORT(ascend_chunk);
HWY_EXPORT(measure_chunk);

struct Measurement {
  double energy;
  /// The two parts of the duality gap: how far the dual is from the field's gradient directions, and the field from
  /// the minimiser for the dual.
  double slack;
  double lag;
};

}  // namespace

PrimalDual::PrimalDual(const Layout& layout)
    : dual_(make_edge_planes(layout)), planes_{Plane(layout), Plane(layout), Plane(layout)} {}

PrimalDualResult PrimalDual::minimize(const DataTerm& data, double stiffness, const Plane& field, Plane& next,
                                      const PrimalDualOptions& options, Monitor& monitor) {
  const Layout& layout = field.layout();
  const Coupling& coupling = data.coupling;
  const double per_pixel = stiffness / layout.finest_spacing();
  for_each_chunk(layout, [&](const Chunk& chunk) {
    for (const Run run : chunk) {
      std::transform(data.weights.at(run), data.weights.at(run) + run.count, planes_.reach.at(run),
                     [=](float weight) { return static_cast<float>(std::clamp(per_pixel / weight, 1e-15, 1e15)); });
    }
  });
  const CoupledInverse inverse(coupling, data.weights);
  const std::vector<double> start_projection = coupling.project(field);
  const double start_energy = stiffness * total_variation(field);
  copy(field, next);

  const auto measure = [&] {
    std::vector<double> projection = coupling.project(next);
    for (std::size_t k = 0; k < projection.size(); ++k) projection[k] -= start_projection[k];
    const std::vector<float> amounts = coupling.amounts(projection, 1);
    const std::vector<double> sums =
        sum_chunks(layout, 4 + projection.size(), [&](const Chunk& chunk, std::span<double> share) {
          HWY_DYNAMIC_DISPATCH(measure_chunk)(chunk, data, amounts, field, next, dual_, planes_, share);
        });
    const double coupled = std::inner_product(amounts.begin(), amounts.end(), projection.begin(), 0.0) / 2;
    return Measurement{sums[0] - coupled + per_pixel * sums[1], per_pixel * sums[2],
                       sums[3] + inverse.excess(std::span(sums).subspan(4)) / 2};
  };

  PrimalDualResult result;
  double lower_bound = -std::numeric_limits<double>::infinity();
  double step = 0.3;
  Measurement now{};
  while (true) {
    now = measure();
    lower_bound = std::max(lower_bound, now.energy - now.slack - now.lag);
    result.gained = std::max(0.0, start_energy - now.energy);
    result.gap = start_energy - result.gained - lower_bound;
    result.closed = result.gap <= std::max(options.absolute_gap, options.relative_gap * result.gained);
    if (result.closed || result.iterations >= options.max_iterations || monitor.cancelled()) break;

    // The coupling leaves a few directions with little curvature, in which ever shorter primal steps would stall. So
    // the step shrinks only while the dual is what lags, and grows when the field is far behind.
    const bool accelerate = now.lag <= now.slack;
    if (now.lag > 4 * now.slack) step = std::min(1.5 * step, 1.0);
    // Until then the field has moved too little for the coupling to be out of date.
    const auto sweeps = static_cast<int>(std::clamp(1 / step, 2.0, 20.0));
    for (int sweep = 0; sweep < sweeps && !monitor.cancelled(); ++sweep, ++result.iterations) {
      const double momentum = accelerate ? 1 / std::sqrt(1 + step) : 1;
      for_each_chunk(layout, [&](const Chunk& chunk) {
        HWY_DYNAMIC_DISPATCH(descend_chunk)
        (chunk, dual_, static_cast<float>(step / (1 + step)), static_cast<float>(momentum), planes_, next);
      });
      step *= momentum;
      for_each_chunk(layout, [&](const Chunk& chunk) {
        HWY_DYNAMIC_DISPATCH(ascend_chunk)(chunk, planes_, static_cast<float>(step), dual_);
      });
    }
  }
  if (!(now.energy <= start_energy)) copy(field, next);
  return result;
}

}  // namespace sfumato
#endif
