// The paper's three ways to lower a data term plus the prior on the shading.
#pragma once

#include <memory>

#include "continuous/data_term.hpp"
#include "core/monitor.hpp"
#include "core/plane.hpp"
#include "mixture/expectation.hpp"

namespace sfumato {

/// In the samples' units.
struct FieldStepOptions {
  double gamma = 1;
  /// Rounds the corner of |grad h| in the primal step, until `tighten` lowers it.
  double epsilon = 1e-3;
  /// The gain in energy per sample that counts as none.
  double tolerance = 1e-5;
  /// The number of pixels in the mask.
  double samples = 1;
  /// Solves every step as exactly as the last ones are.
  bool tight = false;
};

class FieldStep {
 public:
  virtual ~FieldStep() = default;

  [[nodiscard]] virtual double prior_energy(const Plane& shading) const = 0;
  /// Solves for the shading and the means together, about `shading`, and writes the new shading to `next`. Uses up
  /// the weights and force of `response`.
  virtual void improve(std::span<const Gaussian> gaussians, const Moments& moments, GreyResponse& response,
                       const Plane& shading, Plane& next, Monitor& monitor) = 0;
  /// A gain too small to be worth another step at the present exactness.
  [[nodiscard]] virtual double negligible_gain() const { return 0; }
  /// Called when a step gained nothing. Makes the next ones more exact, or returns false if it can't or needn't.
  virtual bool tighten() = 0;
  /// Whether the last step was exact enough to show that there is nothing more to gain.
  [[nodiscard]] virtual bool exact() const { return true; }
};

/// Algorithm 1: gamma / 2 |grad h|^2.
[[nodiscard]] std::unique_ptr<FieldStep> quadratic_step(const Layout& layout, const FieldStepOptions& options);
/// Algorithm 2P: gamma / 2 |grad h|, by one reweighting (21), (22) per step.
[[nodiscard]] std::unique_ptr<FieldStep> primal_tv_step(const Layout& layout, const FieldStepOptions& options);
/// Algorithm 2D: the same prior, to a duality gap. The dual starts from `shading` by (40).
[[nodiscard]] std::unique_ptr<FieldStep> dual_tv_step(const Plane& shading, const FieldStepOptions& options);

}  // namespace sfumato
