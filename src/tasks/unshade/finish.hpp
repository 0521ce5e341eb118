// The last stages of the fit: from a shading on its grid to the field that the caller asked for.
#pragma once

#include "tasks/unshade/estimate.hpp"

namespace sfumato {

/// What exposure needs to know of the image under the multiplicative model.
struct Scene {
  const Observation& observation;
  /// From `probe`, in the observation's unit. Empty unless `guards_highlights`.
  const std::vector<Plane>& probes;
  Grid probe_grid;
  /// As in `Field`.
  Image dark;
};

/// Whether the exposure is lowered to keep highlights from clipping.
[[nodiscard]] bool guards_highlights(const UnshadeSettings& settings, SampleType type);

/// The least that the logarithm of the shading may be.
[[nodiscard]] float darkest_shading(const Plane& shading, const Plane& weights, double max_gain);

/// The share of the shading to remove: the caller's strength, and less if the shading is too faint to be sure of.
[[nodiscard]] double strength_for(const Estimate& estimate, const UnshadeSettings& settings);

/// `scene` is null under the additive model. Of `image`, only the type and channels are read.
[[nodiscard]] FieldFit finish(Estimate estimate, const Scene* scene, const ImageView& image,
                              const UnshadeSettings& settings);

}  // namespace sfumato
