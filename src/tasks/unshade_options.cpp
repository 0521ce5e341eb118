#include "tasks/unshade_options.hpp"

#include <cstdlib>

#include "core/option_table.hpp"

namespace sfumato {
namespace {

double env(const char* name, double fallback) {
  return getenv(name) ? atof(getenv(name)) : fallback;
}

const OptionTable<UnshadeOptions>& option_table() {
  using Options = UnshadeOptions;
  constexpr OptionType real = OptionType::real;
  static const OptionTable<Options> table{
      {&Options::preset,
       {"preset", "Values for the options left unset. paper is the additive model as published.", {"auto", "paper"}}},
      {&Options::prior,
       {"prior", "Smoothness of the shading: quadratic for soft light, tv for sharp shadows.", {"quadratic", "tv"}}},
      {&Options::tv_solver,
       {"tv_solver", "Solver for the tv prior: primal reweights, dual closes a duality gap.", {"primal", "dual"}}},
      {&Options::scale,
       {"scale", "Size of the finest shading, as a share of the longest side. Larger is smoother.", real, 1e-6, 1e3}},
      {&Options::gamma, {"gamma", "Weight of the prior, in place of scale. Larger is smoother.", real, 1e-60, 1e60}},
      {&Options::components, components_rule()},
      {&Options::min_variance, min_variance_rule()},
      {&Options::epsilon,
       {"epsilon", "Gradient below which the primal solver first rounds the tv prior.", real, 1e-30, 1e30}},
      {&Options::transfer,
       {"transfer",
        "How values relate to light. If unset, srgb for 8-bit and 16-bit colour pictures.",
        {"linear", "srgb"}}},
      {&Options::alpha,
       {"alpha", "Whether the last channel is alpha: kept, with clear pixels left out of the fit.", OptionType::boolean,
        0, 1}},
      {&Options::max_iterations, max_iterations_rule()},
      {&Options::tolerance, tolerance_rule()},
      {&Options::threads, threads_rule()},
      {&Options::seed, seed_rule()},
  };
  return table;
}

UnshadeSettings preset_settings(Preset preset) {
  UnshadeSettings settings;
  UnshadeOptions& options = settings.options;
  options.prior = Prior::quadratic;
  options.tv_solver = TvSolver::primal;
  options.components = 10;
  options.epsilon = 1e-3;
  if (preset == Preset::paper) {
    settings.model = ShadingModel::additive;
    options.tv_solver = TvSolver::dual;
    options.transfer = Transfer::linear;
    options.scale = 0.02;
    options.min_variance = 0.01;
    options.max_iterations = 500;
    options.tolerance = 1e-6;
  } else {
    settings.fit_pixels = env("FIT", 1 << 17);
    settings.start_blur = env("BLUR", 0.03);
    options.scale = 0.03;
    options.min_variance = 1e-3;
    options.max_iterations = 30;
    options.tolerance = 1e-3;
  }
  return settings;
}

}  // namespace

std::span<const OptionInfo> unshade_option_info() {
  return option_table().info();
}

void set_option(UnshadeOptions& options, std::string_view name, const OptionValue& value) {
  option_table().set(options, name, value);
}

OptionValue get_option(const UnshadeOptions& options, std::string_view name) {
  return option_table().get(options, name);
}

void validate(const UnshadeOptions& options) {
  option_table().validate(options);
  if (options.gamma && options.scale) throw InvalidArgument("gamma", "and scale both set the smoothness; give one");
  if (options.preset == Preset::paper && options.transfer == Transfer::srgb) {
    throw InvalidArgument("transfer", "must be linear under the paper preset, which takes values as they are given");
  }
}

UnshadeSettings resolve(const UnshadeOptions& given, const ImageView& image) {
  UnshadeSettings settings = preset_settings(given.preset);
  UnshadeOptions& options = settings.options;
  for (const OptionInfo& info : unshade_option_info()) {
    const OptionValue value = get_option(given, info.name);
    if (!std::holds_alternative<std::monostate>(value)) set_option(options, info.name, value);
  }
  if (given.gamma) options.scale.reset();

  options.alpha = options.alpha.value_or(image.channels == 4);
  if (*options.alpha && image.channels == 1) throw InvalidArgument("alpha", "needs an image of two or more channels");
  const bool colour = image.channels - (*options.alpha ? 1 : 0) == 3;
  const bool srgb = image.type == SampleType::uint8 || (image.type == SampleType::uint16 && colour);
  options.transfer = options.transfer.value_or(srgb ? Transfer::srgb : Transfer::linear);
  return settings;
}

}  // namespace sfumato
