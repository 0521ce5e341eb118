// The line of stages, for one image and for frames that share a field.
#include "sfumato/unshade.hpp"

#include <cmath>
#include <optional>
#include <utility>

#include "core/pixelwise.hpp"
#include "core/resample.hpp"
#include "core/text.hpp"
#include "sfumato/error.hpp"
#include "tasks/unshade/choose.hpp"
#include "tasks/unshade/finish.hpp"
#include "tasks/unshade/refine.hpp"
#include "tasks/unshade/stack.hpp"

namespace sfumato {
namespace {

constexpr std::size_t probe_pixels = 30000;

// An image read under one preset's settings.
struct Reading {
  Reading(const ImageView& image, const UnshadeOptions& options, Preset preset, const UnshadeInputs& inputs)
      : settings(resolve(options, preset, image)),
        selection(select(image, inputs, settings)),
        dark(load_dark(inputs.dark, selection.colours)) {
    if (inputs.initial_mixture) settings.options.components = static_cast<int>(inputs.initial_mixture->components());
    if (settings.model == ShadingModel::multiplicative) observation = observe(selection, dark, settings);
  }

  [[nodiscard]] Grid probe_grid() const { return reduced_grid(selection.colours.grid, probe_pixels); }
  [[nodiscard]] std::vector<Plane> probes() const {
    if (!guards_highlights(settings, selection.colours.type)) return {};
    return probe(selection.colours, dark, *settings.options.transfer, probe_grid(), observation.unit);
  }

  UnshadeSettings settings;
  Selection selection;
  Image dark;
  Observation observation;
};

Reading read(const ImageView& image, const UnshadeOptions& options, const UnshadeInputs& inputs, bool frames) {
  check_view("image", image);
  if (options.preset != Preset::automatic) return {image, options, options.preset, inputs};
  if (const std::optional<Preset> preset = preset_by_form(image, options, inputs, frames))
    return {image, options, *preset, inputs};
  Reading page(image, options, Preset::document, inputs);
  const Preset preset = preset_by_content(page.observation, page.settings);
  if (preset == Preset::document) return page;
  return {image, options, preset, inputs};
}

FieldFit fit_field(const ImageView& image, const UnshadeOptions& options, const UnshadeInputs& inputs,
                   const ProgressCallback& progress) {
  const Reading reading = read(image, options, inputs, false);
  const UnshadeSettings& settings = reading.settings;
  if (settings.model == ShadingModel::additive) {
    return finish(estimate(reading.selection, inputs, settings, progress), nullptr, image, settings);
  }
  Estimate found = estimate(reading.observation, inputs, settings, progress);
  // Refining reads the light with no dark offset, and its detail doesn't repeat.
  const bool refines = settings.refine && reading.dark.empty() && !*settings.options.tileable;
  const Image detail = refines ? refine(reading.selection, found, settings, strength_for(found, settings)) : Image();
  const std::vector<Plane> probes = reading.probes();
  const Scene scene{reading.observation, probes, reading.probe_grid(), reading.dark};
  FieldFit fit = finish(std::move(found), &scene, image, settings);
  fit.field.detail = detail;
  return fit;
}

}  // namespace

UnshadeResult unshade(const ImageView& image, const UnshadeOptions& options, const UnshadeInputs& inputs,
                      const ProgressCallback& progress) {
  validate(options);
  FieldFit fit;
  with_threads(options.threads, [&] { fit = fit_field(image, options, inputs, progress); });
  Corrected corrected = apply(image, fit.field, {.threads = options.threads});
  return {std::move(fit), std::move(corrected)};
}

struct SharedFit::State {
  UnshadeOptions options;
  UnshadeInputs inputs;
  Stack stack;

  // From the first frame, whose views no longer point at anything. The probes are the brightest of all frames.
  struct First {
    ImageView frame;
    UnshadeSettings settings;
    Selection selection;
    Image dark;
    std::vector<Plane> probes;
    Grid probe_grid;
    double unit;
  };
  std::optional<First> first{};
};

SharedFit::SharedFit(const UnshadeOptions& options, const UnshadeInputs& inputs)
    : state_(std::make_unique<State>(State{options, inputs, Stack(options.seed)})) {
  validate(options);
  if (options.preset == Preset::paper)
    throw InvalidArgument("preset", "paper fits one image, not frames that share a field");
}

SharedFit::SharedFit(SharedFit&&) noexcept = default;
SharedFit& SharedFit::operator=(SharedFit&&) noexcept = default;
SharedFit::~SharedFit() = default;

void SharedFit::add(const ImageView& frame) {
  check_view("image", frame);
  with_threads(state_->options.threads, [&] {
    if (!state_->first) {
      Reading reading = read(frame, state_->options, state_->inputs, true);
      state_->first = State::First{frame,
                                   reading.settings,
                                   reading.selection,
                                   reading.dark,
                                   reading.probes(),
                                   reading.probe_grid(),
                                   reading.observation.unit};
      return state_->stack.add(std::move(reading.observation));
    }
    State::First& first = *state_->first;
    if (frame.grid.shape() != first.frame.grid.shape()) {
      throw InvalidArgument(
          "image", "has shape " + to_text(frame.grid) + ", but the first frame has " + to_text(first.frame.grid));
    }
    if (frame.type != first.frame.type || frame.channels != first.frame.channels) {
      throw InvalidArgument("image", "must have the sample type and the channels of the first frame");
    }
    Selection selection = first.selection;
    selection.colours = frame;
    selection.colours.grid = first.frame.grid;
    if (selection.alpha) selection.alpha = channel_of(selection.colours, --selection.colours.channels);
    std::vector<Plane> probes;
    if (!first.probes.empty())
      probes = probe(selection.colours, first.dark, *first.settings.options.transfer, first.probe_grid, first.unit);
    for (std::size_t i = 0; i < probes.size(); ++i) {
      assign(
          first.probes[i], [](float most, float value) { return std::fmax(most, value); }, first.probes[i], probes[i]);
    }
    state_->stack.add(observe(selection, first.dark, first.settings));
  });
}

FieldFit SharedFit::fit(const ProgressCallback& progress) const {
  if (!state_->first) throw InvalidArgument("image", "must have at least one frame");
  const State::First& first = *state_->first;
  const UnshadeSettings& settings = first.settings;
  FieldFit fit;
  with_threads(state_->options.threads, [&] {
    auto [observation, dark] = state_->stack.collapse(*settings.options.estimate_dark && first.dark.empty());
    Estimate found = estimate(observation, state_->inputs, settings, progress);
    std::vector<Plane> probes = clone(first.probes);
    for (Plane& plane : probes) combine(static_cast<float>(first.unit / observation.unit), plane, 0, plane);
    Scene scene{observation, probes, first.probe_grid, first.dark};
    for (std::size_t i = 0; i < dark.size(); ++i)
      keep_background_level(found.shading[i % found.shading.size()], dark[i]);
    if (!dark.empty()) scene.dark = store_dark(dark, observation, first.frame.type, *settings.options.transfer);
    fit = finish(std::move(found), &scene, first.frame, settings);
  });
  return fit;
}

}  // namespace sfumato
