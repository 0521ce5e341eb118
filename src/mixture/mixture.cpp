#include "sfumato/mixture.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/monitor.hpp"
#include "core/option_table.hpp"
#include "core/parallel.hpp"
#include "core/samples.hpp"
#include "mixture/expectation.hpp"
#include "mixture/seeding.hpp"

namespace sfumato {
namespace {

const OptionTable<MixtureOptions>& option_table() {
  using Options = MixtureOptions;
  static const OptionTable<Options> table{
      {&Options::components, components_rule()},
      {&Options::min_variance, min_variance_rule()},
      {&Options::max_iterations, max_iterations_rule()},
      {&Options::tolerance, tolerance_rule()},
      {&Options::threads, threads_rule()},
      {&Options::seed, seed_rule()},
  };
  return table;
}

// The unit covers the mixture too, so that points which lie close together, or a single one, can be scored against it.
Samples load_points(const ImageView& points, double min_variance, const Mixture* mixture) {
  double min_unit = std::sqrt(min_variance);
  if (mixture != nullptr) {
    for (const double covariance : mixture->covariances) min_unit = std::max(min_unit, std::sqrt(std::abs(covariance)));
    std::vector<double> point(points.channels);
    read_samples(points.type, {locate(points, 0, 0).first, points.channel_stride}, points.channels, point.data());
    for (std::size_t i = 0; i < mixture->means.size(); ++i) {
      min_unit = std::max(min_unit, 1e-4 * std::abs(mixture->means[i] - point[i % points.channels]));
    }
  }
  Samples samples = load_samples("points", {points}, 1, std::isfinite(min_unit) ? min_unit : 1);
  if (samples.left_out > 0) {
    throw InvalidArgument("points", "must be finite, but hold NaN or infinity");
  }
  return samples;
}

}  // namespace

std::span<const OptionInfo> mixture_option_info() {
  return option_table().info();
}

void set_option(MixtureOptions& options, std::string_view name, const OptionValue& value) {
  option_table().set(options, name, value);
}

OptionValue get_option(const MixtureOptions& options, std::string_view name) {
  return option_table().get(options, name);
}

MixtureResult fit_mixture(const ImageView& points, const MixtureOptions& options,
                          const std::optional<Mixture>& initial_mixture, const ProgressCallback& progress) {
  option_table().validate(options);
  check_view("points", points);
  if (initial_mixture) check_mixture("initial_mixture", *initial_mixture, points.channels);
  MixtureResult result;
  with_threads(options.threads, [&] {
    Monitor monitor(options.max_iterations, progress);
    const Samples samples = load_points(points, options.min_variance, initial_mixture ? &*initial_mixture : nullptr);
    const double min_variance = variance_in_sample_units(options.min_variance, samples.units);
    const SeedingOptions seeding{static_cast<std::size_t>(options.components), min_variance, options.seed};
    Mixture mixture = initial_mixture ? to_sample_units("initial_mixture", *initial_mixture, samples.units)
                                      : seed_mixture(samples, nullptr, seeding, monitor);
    floor_covariances(min_variance, mixture);

    Expectation expectation = expect(samples, prepare(mixture), &monitor);
    monitor.set_energy_offset(samples.count * energy_offset(samples.units));
    monitor.start(expectation.energy);
    while (!monitor.done()) {
      const double before = expectation.energy;
      Mixture next = maximize(expectation.moments, min_variance);
      expectation = expect(samples, prepare(next), &monitor);
      if (monitor.cancelled()) break;
      mixture = std::move(next);
      monitor.record(expectation.energy);
      if (std::abs(before - expectation.energy) < options.tolerance * samples.count)
        monitor.stop(StopReason::converged);
    }
    result = {to_caller_units(mixture, samples.units), monitor.summary()};
  });
  return result;
}

Image evaluate_mixture(const ImageView& points, const Mixture& mixture, MixtureOutput output, int threads) {
  check_threads(threads);
  check_view("points", points);
  check_mixture("mixture", mixture, points.channels);
  Image out = output == MixtureOutput::responsibilities
                  ? Image(SampleType::float32, points.grid, mixture.components())
                  : Image(output == MixtureOutput::labels ? SampleType::int32 : SampleType::float64, points.grid);
  with_threads(threads, [&] {
    const Samples samples = load_points(points, 0, &mixture);
    describe(samples, prepare(to_sample_units("mixture", mixture, samples.units)), output, out);
  });
  return out;
}

}  // namespace sfumato
