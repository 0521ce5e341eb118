#include "shading/field_step.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <utility>

#include "continuous/conjugate_gradients.hpp"
#include "continuous/differences.hpp"
#include "continuous/primal_dual.hpp"
#include "core/parallel.hpp"
#include "shading/joint_step.hpp"

namespace sfumato {
namespace {

double env(const char* name, double fallback) { return getenv(name) ? atof(getenv(name)) : fallback; }

// Differences smaller than this between values in [-1, 1] are rounding.
constexpr double resolution = 1e-7;

// Both steps that solve a linear system.
class LinearStep : public FieldStep {
 public:
  LinearStep(const Layout& layout, EdgePlanes edges) : edges_(std::move(edges)), solver_(layout) {}

  void improve(std::span<const Gaussian> gaussians, const Moments& moments, GreyResponse& response,
               const Plane& shading, Plane& next, Monitor& monitor) override {
    const double damping = env("DAMP", 1e-4);
    int n = solver_.minimize(eliminate_means(gaussians, moments, damping, response), edges_, shading, next, accuracy_, monitor);
    if (env("V", 0)) printf("cg %d\n", n);
  }

  bool tighten() override { return std::exchange(accuracy_.tolerance, tight) > tight; }

 protected:
  EdgePlanes edges_;

 private:
  static constexpr double tight = 1e-6;

  ConjugateGradients solver_;
  ConjugateGradientOptions accuracy_{.tolerance = env("CG", 1e-2)};
};

class QuadraticStep final : public LinearStep {
 public:
  QuadraticStep(const Layout& layout, const FieldStepOptions& options)
      : LinearStep(layout, uniform_edges(layout, options.gamma)), gamma_(options.gamma) {}

  [[nodiscard]] double prior_energy(const Plane& shading) const override {
    return gamma_ / 2 * squared_variation(shading);
  }

 private:
  double gamma_;
};

class PrimalTvStep final : public LinearStep {
 public:
  PrimalTvStep(const Layout& layout, const FieldStepOptions& options)
      : LinearStep(layout, make_edge_planes(layout)),
        stiffness_(options.gamma / 2),
        epsilon_(std::max(options.epsilon, resolution / layout.finest_spacing())),
        // Rounding the corner changes the energy by about stiffness * epsilon per pixel.
        final_epsilon_(std::max(options.tolerance / stiffness_, resolution / layout.finest_spacing())) {}

  [[nodiscard]] double prior_energy(const Plane& shading) const override {
    return stiffness_ * total_variation(shading);
  }

  void improve(std::span<const Gaussian> gaussians, const Moments& moments, GreyResponse& response,
               const Plane& shading, Plane& next, Monitor& monitor) override {
    reweigh_edges(shading, stiffness_, epsilon_, edges_);
    LinearStep::improve(gaussians, moments, response, shading, next, monitor);
  }

  bool tighten() override {
    if (epsilon_ <= final_epsilon_) return LinearStep::tighten();
    epsilon_ = std::max(epsilon_ / 4, final_epsilon_);
    if (env("V", 0)) printf("eps %g\n", epsilon_);
    return true;
  }

 private:
  double stiffness_;
  double epsilon_;
  double final_epsilon_;
};

class DualTvStep final : public FieldStep {
 public:
  DualTvStep(const Plane& shading, const FieldStepOptions& options)
      : stiffness_(options.gamma / 2), solver_(shading.layout()) {
    const Layout& layout = shading.layout();
    gradient_directions(shading, options.epsilon * env("E40", 1), solver_.dual());
    accuracy_.relative_gap = env("REL", 0.5);
    accuracy_.max_iterations = env("MAXIN", 2000);
    accuracy_.absolute_gap = static_cast<double>(layout.pixels()) *
                             std::max(options.tolerance, stiffness_ * resolution / layout.finest_spacing());
  }

  [[nodiscard]] double prior_energy(const Plane& shading) const override {
    return stiffness_ * total_variation(shading);
  }

  void improve(std::span<const Gaussian> gaussians, const Moments& moments, GreyResponse& response,
               const Plane& shading, Plane& next, Monitor& monitor) override {
    const double damping = env("DDAMP", 1e-2);
    anchor_unseen(gaussians, response.weights);
    const PrimalDualResult result = solver_.minimize(eliminate_means(gaussians, moments, damping, response), stiffness_,
                                                     shading, next, accuracy_, monitor);
    if (env("V", 0) || env("W", 0)) printf("pd %d gained %g gap %g\n", result.iterations, result.gained / shading.layout().pixels(), result.gap / shading.layout().pixels());
    certified_ = result.iterations < accuracy_.max_iterations;
  }

  bool tighten() override {
    if (certified_ || accuracy_.max_iterations >= 100000) return false;
    accuracy_.max_iterations *= 4;
    return true;
  }

 private:
  // Outside the mask there is no weight, and (30) would divide by zero. A proximal term gives those pixels one.
  static void anchor_unseen(std::span<const Gaussian> gaussians, Plane& weights) {
    const auto softest = std::min_element(gaussians.begin(), gaussians.end(),
                                          [](const auto& a, const auto& b) { return a.stiffness < b.stiffness; });
    const float anchor = 0.1F * softest->stiffness;
    for_each_chunk(weights.layout(), [&](const Chunk& chunk) {
      for (const Run run : chunk) {
        std::transform(weights.at(run), weights.at(run) + run.count, weights.at(run),
                       [anchor](float weight) { return std::max(weight, anchor); });
      }
    });
  }

  double stiffness_;
  PrimalDual solver_;
  PrimalDualOptions accuracy_;
  bool certified_ = false;
};

}  // namespace

std::unique_ptr<FieldStep> quadratic_step(const Layout& layout, const FieldStepOptions& options) {
  return std::make_unique<QuadraticStep>(layout, options);
}

std::unique_ptr<FieldStep> primal_tv_step(const Layout& layout, const FieldStepOptions& options) {
  return std::make_unique<PrimalTvStep>(layout, options);
}

std::unique_ptr<FieldStep> dual_tv_step(const Plane& shading, const FieldStepOptions& options) {
  return std::make_unique<DualTvStep>(shading, options);
}

}  // namespace sfumato
