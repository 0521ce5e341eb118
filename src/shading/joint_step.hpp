// The M-step of the shading model. With the responsibilities held, the energy is quadratic in the shading and the
// means together: equations (15) and (16) of the paper. Each mean is the average of its share of the unshaded
// colours, so eliminating the means leaves a data term in the shading alone, coupled through one number per component.
#pragma once

#include <span>

#include "continuous/data_term.hpp"
#include "core/samples.hpp"
#include "mixture/expectation.hpp"

namespace sfumato {

/// The data term about the current shading, in the planes of `response`.
///
/// The system is singular, since a constant can pass from the shading to all the means. A proximal term cures that:
/// `damping` times the curvature that each mean has along the grey axis. It slows EM but keeps its fixed points.
[[nodiscard]] DataTerm eliminate_means(std::span<const Gaussian> gaussians, const Moments& moments, double damping,
                                       GreyResponse& response);

/// Turns moments of the samples less `before` into those of the samples less `after`.
[[nodiscard]] Moments shift_moments(Moments moments, const Samples& samples, const Fractions& responsibilities,
                                    const Plane& before, const Plane& after);

}  // namespace sfumato
