#include "tasks/unshade_samples.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>
#include <vector>

#include "continuous/conjugate_gradients.hpp"
#include "core/parallel.hpp"
#include "core/resample.hpp"
#include "core/sample_type.hpp"
#include "core/text.hpp"

namespace sfumato {
namespace {

double count_selected(const Selection& selection) {
  const Layout layout(selection.colours.grid);
  return sum_chunks(layout, [&](const Chunk& chunk) {
    RunValues selected;
    double count = 0;
    for (const Run run : chunk) {
      selection.read(layout.index(run), run.count, selected.data());
      count += static_cast<double>(std::count(selected.data(), selected.data() + run.count, 1.0F));
    }
    return count;
  });
}

// A pixel far darker than the bright ones shows noise, not light. It becomes NaN, which leaves it out of the fit; a
// single channel that dark is raised to the same floor.
void take_logarithm(Image& light) {
  const std::size_t channels = light.channels();
  auto* values = static_cast<double*>(light.data());
  const auto brightness = [&](std::size_t pixel) {
    return *std::max_element(values + pixel * channels, values + (pixel + 1) * channels);
  };
  std::vector<double> lit;
  for (std::size_t pixel = 0; pixel < light.grid().pixels(); ++pixel) {
    if (brightness(pixel) > 0) lit.push_back(brightness(pixel));
  }
  const auto bright = lit.begin() + static_cast<std::ptrdiff_t>(lit.size() * 9 / 10);
  std::nth_element(lit.begin(), bright, lit.end());
  const double floor = lit.empty() ? 1 : *bright * (getenv("DARK") ? atof(getenv("DARK")) : 0.005);

  const Layout layout(light.grid());
  for_each_chunk(layout, [&](const Chunk& chunk) {
    for (const Run run : chunk) {
      for (std::size_t pixel = layout.index(run); pixel < layout.index(run) + run.count; ++pixel) {
        const bool visible = brightness(pixel) > floor;
        for (double& value : std::span(values + pixel * channels, channels)) {
          value = visible ? std::log(std::max(value, floor)) : std::numeric_limits<double>::quiet_NaN();
        }
      }
    }
  });
}

Plane load_shading(const FitInput& input, const ImageView& given, ShadingModel model) {
  const bool multiplies = model == ShadingModel::multiplicative;
  if (count_selected({given}) < static_cast<double>(given.grid.pixels())) {
    throw InvalidArgument("initial_shading", "must be finite, but holds NaN or infinity");
  }
  const Image reduced = reduce({given}, Transfer::linear, input.grid);
  const double largest = full_scale(given.type);
  Plane shading(input.samples.layout());
  for (const Run run : shading.layout().whole()) {
    const double* values = static_cast<const double*>(reduced.data()) + shading.layout().index(run);
    for (std::size_t x = 0; x < run.count; ++x) {
      const double value = (multiplies ? std::log(values[x]) : values[x] * largest) / input.field_factor;
      if (!(std::abs(value) <= 1e3)) {
        throw InvalidArgument("initial_shading", std::string(multiplies ? "must be positive and " : "must be ") +
                                                     "in scale with the image, but holds " +
                                                     to_text(values[x] * largest));
      }
      shading.at(run)[x] = static_cast<float>(value);
    }
  }
  return shading;
}

// The mean of the channels, smoothed by a quadratic prior, which also fills in what the mask leaves out.
Plane blur(const Samples& samples, double length, Monitor& monitor) {
  const Layout& layout = samples.layout();
  Plane grey(layout);
  for (const Plane& channel : samples.channels) {
    combine(1 / static_cast<float>(samples.channels.size()), channel, 1, grey);
  }
  Plane blurred(layout);
  ConjugateGradients(layout).minimize({samples.weights, grey}, uniform_edges(layout, length * length), Plane(layout),
                                      blurred, {.tolerance = 1e-6}, monitor);
  return blurred;
}

}  // namespace

FitInput prepare_samples(const Selection& selection, const UnshadeSettings& settings) {
  const ImageView& image = selection.colours;
  const double min_unit = std::sqrt(*settings.options.min_variance);
  FitInput input{image.grid, {}, 1};
  if (settings.model == ShadingModel::additive) {
    input.field_factor = full_scale(image.type);
    input.samples = load_samples("image", selection, 1 / input.field_factor, min_unit);
  } else {
    input.grid = reduced_grid(image.grid, settings.fit_pixels);
    Image light = reduce(selection, *settings.options.transfer, input.grid);
    take_logarithm(light);
    input.samples = load_samples("image", {light.view()}, 1, min_unit);
  }
  input.field_factor *= input.samples.units.unit;
  if (input.samples.count == 0 && selection.mask && count_selected({*selection.mask, selection.mask}) == 0) {
    throw InvalidArgument("mask", "is empty: it has no nonzero pixel to fit");
  }
  return input;
}

Plane starting_shading(const FitInput& input, const std::optional<ImageView>& given, const UnshadeSettings& settings,
                       Monitor& monitor) {
  const Layout& layout = input.samples.layout();
  if (given) return load_shading(input, *given, settings.model);
  if (settings.start_blur) return blur(input.samples, *settings.start_blur * extent(layout), monitor);
  return Plane(layout);
}

double extent(const Layout& layout) {
  double longest = 0;
  for (std::size_t axis = 0; axis < layout.axes(); ++axis) {
    longest = std::max(longest, static_cast<double>(layout.size(axis)) * layout.spacing(axis));
  }
  return longest;
}

}  // namespace sfumato
