// Sharpens the edges of a shading that was fitted on a reduced image, so that hard shadows leave no halo.
//
// Near an edge, the surface is taken to go on as it is on either side, and the rest of each pixel's brightness is
// shading. That is believed only within a margin, set by how sharply the coarse shading bends there, and only as far
// as the margin stands above the surface's own grain. Ink, being far darker, is beyond the margin.
#pragma once

#include "tasks/unshade/estimate.hpp"

namespace sfumato {

/// `Field::detail` for the multiplicative model, or an empty image if the shading has no sharp edge.
[[nodiscard]] Image refine(const Selection& selection, const Estimate& estimate, const UnshadeSettings& settings,
                           double strength);

}  // namespace sfumato
