// Expectation maximisation for a mixture and a shading field together: Algorithms 1 and 2 of Shekhovtsov and Hlavac.
// Everything is in the samples' units.
//
// A step is kept only if the true energy doesn't rise. One that gains nothing is solved again more exactly, and the
// fit ends only when that can't help.
#pragma once

#include <optional>

#include "core/monitor.hpp"
#include "core/plane.hpp"
#include "core/samples.hpp"
#include "sfumato/mixture.hpp"
#include "shading/field_step.hpp"

namespace sfumato {

struct ShadingState {
  Mixture mixture;
  Plane shading;
};

struct FitOptions {
  double min_variance = 0;
  /// The gain in energy per sample that counts as none.
  double tolerance = 0;
  /// If set, this is a warm-up for another fit: it ends at the first step that gains nothing, or after this many
  /// iterations, and leaves the monitor running.
  std::optional<int> warm_up_iterations{};
};

void fit_shading(const Samples& samples, FieldStep& step, const FitOptions& options, ShadingState& state,
                 Monitor& monitor);

/// Takes `amount` off the shading and adds it to every mean, which changes no energy.
void move_constant(double amount, ShadingState& state);

}  // namespace sfumato
