#include "shading/fit.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/pixelwise.hpp"
#include "mixture/expectation.hpp"
#include "shading/joint_step.hpp"

namespace sfumato {

void fit_shading(const Samples& samples, FieldStep& step, const FitOptions& options, ShadingState& state,
                 Monitor& monitor) {
  if (monitor.cancelled()) return;
  GreyResponse response(samples.layout(), state.mixture.components());
  ShadingState trial{{}, Plane(samples.layout())};
  const auto evaluate = [&](const ShadingState& at) {
    Expectation expectation = expect(samples, prepare(at.mixture), at.shading, response, {}, &monitor);
    expectation.energy += step.prior_energy(at.shading);
    return expectation;
  };

  Expectation current = evaluate(state);
  monitor.start(current.energy);
  const bool warm_up = options.warm_up_iterations.has_value();
  while (!monitor.done() && (!warm_up || monitor.iterations() < *options.warm_up_iterations)) {
    step.improve(prepare(state.mixture), current.moments, response, state.shading, trial.shading, monitor);
    if (monitor.cancelled()) break;
    trial.mixture =
        maximize(shift_moments(current.moments, samples, response.responsibilities, state.shading, trial.shading),
                 options.min_variance);
    Expectation next = evaluate(trial);
    if (monitor.cancelled()) break;

    const double gain = current.energy - next.energy;
    const bool kept = gain >= 0;
    if (kept) {
      std::swap(state, trial);
      current = std::move(next);
      monitor.record(current.energy);
    }
    if (gain > std::max(options.tolerance * samples.count, step.negligible_gain())) continue;
    if (warm_up) break;
    if (!step.tighten()) {
      const double rounding = 1e-6 * std::max(samples.count, std::abs(current.energy));
      const bool level = gain >= -std::max(rounding, options.tolerance * samples.count);
      monitor.stop(level && step.exact() ? StopReason::converged : StopReason::stalled);
    } else if (!kept) {
      current = evaluate(state);
    }
  }
}

void move_constant(double amount, ShadingState& state) {
  add(-amount, state.shading);
  for (double& mean : state.mixture.means) mean += amount;
}

}  // namespace sfumato
