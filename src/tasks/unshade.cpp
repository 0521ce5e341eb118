#include "sfumato/unshade.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "core/light.hpp"
#include "core/parallel.hpp"
#include "core/sample_type.hpp"
#include "mixture/gaussians.hpp"
#include "mixture/seeding.hpp"
#include "shading/fit.hpp"
#include "tasks/render.hpp"
#include "tasks/unshade_options.hpp"
#include "tasks/unshade_samples.hpp"

namespace sfumato {
namespace {

Selection select(const ImageView& image, const UnshadeInputs& inputs, bool alpha) {
  Selection selection{image, inputs.mask};
  if (alpha) selection.alpha = channel_of(image, --selection.colours.channels);
  if (inputs.mask) check_companion("mask", *inputs.mask, image.grid);
  if (inputs.initial_shading) check_companion("initial_shading", *inputs.initial_shading, image.grid);
  if (inputs.initial_mixture) check_mixture("initial_mixture", *inputs.initial_mixture, selection.colours.channels);
  return selection;
}

// In the samples' units. Under the quadratic prior, the shading is the data blurred over sqrt(gamma / stiffness).
// Under total variation, a disc of that radius survives if it stands a few standard deviations out.
double gamma_for_length(double length, Prior prior, const Mixture& mixture) {
  const std::vector<Gaussian> gaussians = prepare(mixture);
  double stiffness = 0;
  for (std::size_t k = 0; k < gaussians.size(); ++k) stiffness += mixture.weights[k] * gaussians[k].stiffness;
  return prior == Prior::quadratic ? stiffness * length * length : std::sqrt(stiffness) * length;
}

// Runs the algorithm that the options name, and notes in them the gamma used.
void fit(const Samples& samples, bool shading_given, UnshadeOptions& options, ShadingState& state, Monitor& monitor) {
  const Layout& layout = samples.layout();
  const double unit = samples.units.unit;
  const double gamma_unit = *options.prior == Prior::quadratic ? unit * unit : unit;
  if (options.scale) {
    options.gamma = gamma_for_length(*options.scale * extent(layout), *options.prior, state.mixture) / gamma_unit;
  }
  const FieldStepOptions step{*options.gamma * gamma_unit, *options.epsilon / unit, *options.tolerance, samples.count};
  const FitOptions whole{variance_in_sample_units(*options.min_variance, samples.units), *options.tolerance};

  if (*options.prior == Prior::quadratic)
    return fit_shading(samples, *quadratic_step(layout, step), whole, state, monitor);
  if (*options.tv_solver == TvSolver::primal) {
    return fit_shading(samples, *primal_tv_step(layout, step), whole, state, monitor);
  }
  if (!shading_given) {
    const FitOptions warm_up{whole.min_variance, std::max(whole.tolerance, 1e-4), monitor.max_iterations() / 2};
    fit_shading(samples, *primal_tv_step(layout, step), warm_up, state, monitor);
  }
  fit_shading(samples, *dual_tv_step(state.shading, step), whole, state, monitor);
}

// How far the logarithm of the shading must rise for all but a thousandth of the unshaded pixels to fit their type.
double overexposure(const Samples& samples, const Plane& shading) {
  std::vector<double> brightness;
  for (const Run run : samples.layout().whole()) {
    for (std::size_t x = 0; x < run.count; ++x) {
      if (samples.weights.at(run)[x] == 0) continue;
      double brightest = -std::numeric_limits<double>::infinity();
      for (std::size_t i = 0; i < samples.channels.size(); ++i) {
        const double unshaded = samples.channels[i].at(run)[x] - shading.at(run)[x];
        brightest = std::max(brightest, samples.units.origin[i] + samples.units.unit * unshaded);
      }
      brightness.push_back(brightest);
    }
  }
  const auto highlight = brightness.begin() + static_cast<std::ptrdiff_t>(brightness.size() * 999 / 1000);
  std::nth_element(brightness.begin(), highlight, brightness.end());
  return std::max(*highlight, 0.0);
}

void centre_shading(const Samples& samples, ShadingState& state) {
  move_constant(dot(samples.weights, state.shading) / samples.count, state);
}

// Everything of the result but the image.
UnshadeResult estimate(const Selection& selection, const UnshadeInputs& inputs, const UnshadeSettings& settings,
                       Monitor& monitor) {
  const FitInput input = prepare_samples(selection, settings);
  const Samples& samples = input.samples;
  UnshadeResult result;
  UnshadeOptions& options = result.options = settings.options;
  const double min_variance = variance_in_sample_units(*options.min_variance, samples.units);
  ShadingState state;
  if (samples.count == 0) {
    // Nothing shows the light: the image is black, clear or not finite. It comes back as it is.
    state.shading = Plane(samples.layout());
    monitor.stop(StopReason::converged);
  } else {
    state.shading = starting_shading(input, inputs.initial_shading, settings, monitor);
    const SeedingOptions seeding{static_cast<std::size_t>(*options.components), min_variance, options.seed};
    state.mixture = inputs.initial_mixture ? to_sample_units("initial_mixture", *inputs.initial_mixture, samples.units)
                                           : seed_mixture(samples, &state.shading, seeding, monitor);
    options.components = static_cast<int>(state.mixture.components());
    floor_covariances(min_variance, state.mixture);
    centre_shading(samples, state);
    monitor.set_energy_offset(samples.count * energy_offset(samples.units));
    fit(samples, inputs.initial_shading.has_value(), options, state, monitor);
    centre_shading(samples, state);
    if (settings.model == ShadingModel::multiplicative && is_integer(selection.colours.type)) {
      move_constant(-overexposure(samples, state.shading) / samples.units.unit, state);
    }
  }
  result.field = {to_image(state.shading, input.grid, input.field_factor), settings.model, *options.transfer};
  result.mixture = to_caller_units(state.mixture, samples.units);
  result.summary = monitor.summary();
  return result;
}

}  // namespace

UnshadeResult unshade(const ImageView& image, const UnshadeOptions& options, const UnshadeInputs& inputs,
                      const ProgressCallback& progress) {
  validate(options);
  check_view("image", image);
  const UnshadeSettings settings = resolve(options, image);
  const Selection selection = select(image, inputs, *settings.options.alpha);
  UnshadeResult result;
  with_threads(options.threads, [&] {
    Monitor monitor(*settings.options.max_iterations, progress);
    result = estimate(selection, inputs, settings, monitor);
    const Rendered rendered = remove_field(image, selection.colours.channels, result.field);
    result.image = rendered.image;
    result.clipped = rendered.clipped;
  });
  return result;
}

std::vector<double> palette(const UnshadeResult& result) {
  std::vector<double> colours = result.mixture.means;
  if (result.field.model == ShadingModel::multiplicative) {
    for (double& colour : colours) colour = std::exp(colour);
    if (result.field.transfer == Transfer::srgb) encode_srgb(colours.data(), colours.size());
  }
  for (double& colour : colours) colour *= full_scale(result.image.type());
  return colours;
}

}  // namespace sfumato
