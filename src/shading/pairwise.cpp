#include "shading/pairwise.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "continuous/laplacian.hpp"
#include "core/filters.hpp"
#include "core/pixelwise.hpp"

namespace sfumato {

namespace {

double usual_step(const Plane& brightness, const Plane& weights) {
  double step = 0;
  for (std::size_t axis = 0; axis < weights.layout().axes(); ++axis) {
    step = std::max(step, quantile(compute([](float value) { return std::abs(value); }, difference(brightness, axis)),
                                   weights, 0.7));
  }
  return step;
}

}  // namespace

Pairwise::Pairwise(Plane brightness, const std::vector<Plane>& colours, const Plane& weights,
                   const PairwiseOptions& options)
    : brightness_(std::move(brightness)),
      brightness_step_(std::min(options.brightness_step, std::max(25 * usual_step(brightness_, weights), 0.018))),
      colour_change_(make_edge_planes(weights.layout())),
      edges_(make_edge_planes(weights.layout())) {
  const Plane grey = average(colours);
  const auto scale = static_cast<float>(1 / (options.colour_step * options.colour_step));
  for (std::size_t axis = 0; axis < weights.layout().axes(); ++axis) {
    weights_[axis] = compute([](float a, float b) { return std::min(a, b); }, weights, shifted(weights, axis, 1));
    const Plane grey_step = difference(grey, axis);
    for (const Plane& colour : colours) {
      assign(
          colour_change_[axis],
          [scale](float sum, float step, float common, float weight) {
            return weight > 0 ? sum + scale * (step - common) * (step - common) : 0;
          },
          colour_change_[axis], difference(colour, axis), grey_step, weights_[axis]);
    }
  }
}

Plane Pairwise::unshaded(const Plane& shading) const {
  return compute([](float value, float shade) { return value - shade; }, brightness_, shading);
}

void Pairwise::update(const Plane& shading, double stiffness, Plane& force) {
  const Layout& layout = shading.layout();
  const Plane surface = unshaded(shading);
  const auto scale = static_cast<float>(1 / (brightness_step_ * brightness_step_));
  Plane nearby(layout);
  for (std::size_t axis = 0; axis < layout.axes(); ++axis) {
    assign(
        edges_[axis],
        [scale](float colour, float step, float weight) { return weight > 0 ? colour + scale * step * step : 0; },
        colour_change_[axis], difference(surface, axis), weights_[axis]);
    combine(1, edges_[axis], 1, nearby);
  }
  // An edge of paint is a few pixels wide, and its flanks belong to it.
  nearby = blur(nearby, 0.7 * layout.finest_spacing());
  const EdgePlanes full = uniform_edges(layout, stiffness);
  for (std::size_t axis = 0; axis < layout.axes(); ++axis) {
    assign(
        edges_[axis],
        [](float own, float around, float weight, float edge) {
          return edge * weight / (1 + (own + around) * (own + around) / 4);
        },
        edges_[axis], nearby, weights_[axis], full[axis]);
  }
  add_laplacian(edges_, surface, force);
}

double Pairwise::energy(const Plane& shading) const {
  return edge_energy(edges_, unshaded(shading));
}

}  // namespace sfumato
