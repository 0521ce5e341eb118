// From the caller's image and starting shading to what the additive fit sees.
#pragma once

#include <optional>

#include "core/monitor.hpp"
#include "core/plane.hpp"
#include "core/samples.hpp"
#include "core/view.hpp"
#include "tasks/unshade_options.hpp"

namespace sfumato {

struct FitInput {
  /// The grid of the fit, and of the field.
  Grid grid;
  /// May be none, if the whole image is black.
  Samples samples;
  /// From the shading in the samples' units to `Field::values`.
  double field_factor = 1;
};

/// The values themselves under the additive model; the logarithm of reduced linear light under the multiplicative one.
/// Throws `InvalidArgument` if the mask is empty.
[[nodiscard]] FitInput prepare_samples(const Selection& selection, const UnshadeSettings& settings);

/// In the samples' units: the caller's shading if there is one, or else the preset's start.
[[nodiscard]] Plane starting_shading(const FitInput& input, const std::optional<ImageView>& given,
                                     const UnshadeSettings& settings, Monitor& monitor);

/// The longest side, in the units of the spacing.
[[nodiscard]] double extent(const Layout& layout);

}  // namespace sfumato
