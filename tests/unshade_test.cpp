// What `unshade` promises whatever the preset: types, views, masks, errors and cancellation.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <numeric>
#include <stdexcept>

#include "core/monitor.hpp"
#include "support.hpp"

namespace sfumato::test {
namespace {

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

constexpr std::array presets{Preset::automatic, Preset::photo, Preset::document,   Preset::texture,
                             Preset::object,    Preset::mri,   Preset::microscopy, Preset::paper};

UnshadeOptions with_preset(Preset preset) {
  UnshadeOptions options;
  options.preset = preset;
  options.max_iterations = 3;
  return options;
}

std::string faulty_argument(const ImageView& image, const UnshadeOptions& options, const UnshadeInputs& inputs = {}) {
  try {
    (void)unshade(image, options, inputs);
  } catch (const InvalidArgument& error) {
    return error.argument();
  }
  return "nothing";
}

TEST(Unshade, RemovesASmoothFallOffByDefault) {
  Random random(1);
  // Large enough to be reduced.
  Scene scene = make_scene(Grid({600, 700}), 3, 3, 0, random);
  for (std::size_t i = 0; i < scene.image.size(); ++i)
    scene.image[i] = scene.unshaded[i] * std::exp(8 * scene.shading[i / 3]);
  const UnshadeResult result = unshade(view_of(scene.image, scene.grid, 3));
  Values found = to_values(render_shading(result.field, scene.grid));
  for (double& value : found) value = std::log(value);
  Values truth(found.size());
  for (std::size_t i = 0; i < truth.size(); ++i) truth[i] = 8 * scene.shading[i / result.field.values.channels()];
  EXPECT_LT(spread_of_difference(found, truth), 0.1 * spread_of_difference(truth, Values(truth.size())));
}

TEST(Unshade, InputIsResultTimesShadingInEveryType) {
  Random random(2);
  const Scene scene = make_scene(Grid({30, 41}), 3, 3, 0.1, random);
  const std::pair<SampleType, double> types[] = {{SampleType::uint8, 255},         {SampleType::int8, 127},
                                                 {SampleType::uint16, 65535},      {SampleType::int16, 32767},
                                                 {SampleType::uint32, 0x1p32 - 1}, {SampleType::int32, 0x1p31 - 1},
                                                 {SampleType::uint64, 0x1p64},     {SampleType::int64, 0x1p63},
                                                 {SampleType::float32, 1},         {SampleType::float64, 1}};
  for (const auto& [type, largest] : types) {
    const Image image = to_type(times(scene.image, largest), type, scene.grid, 3);
    const Values input = to_values(image);
    for (const Preset preset : presets) {
      const UnshadeResult result = unshade(image.view(), with_preset(preset));
      ASSERT_EQ(result.image.type(), type);
      const bool as_given = preset == Preset::paper || preset == Preset::mri || preset == Preset::microscopy;
      const bool srgb = !as_given && (type == SampleType::uint8 || type == SampleType::uint16);
      EXPECT_EQ(result.options.transfer, srgb ? Transfer::srgb : Transfer::linear);
      const Values shading = to_values(render_shading(result.field, scene.grid));
      Values expected(input.size());
      for (std::size_t i = 0; i < input.size(); ++i) {
        const double shade = shading[shading.size() == input.size() ? i : i / 3];
        expected[i] = preset == Preset::paper ? input[i] - shade
                      : srgb                  ? largest * encode(decode(input[i] / largest) / shade)
                                              : input[i] / shade;
        if (largest > 1) expected[i] = std::min(expected[i], largest);
      }
      EXPECT_LT(max_difference(to_values(result.image), expected), (largest > 1 ? 0.55 : 0) + 1e-6 * largest);
    }
  }
}

TEST(Unshade, ClipsAndCountsInsteadOfWrapping) {
  const Grid grid({4});
  const Values shading{100, -100, 0, 0};
  UnshadeOptions options = with_preset(Preset::paper);
  options.max_iterations = 0;
  const UnshadeResult result =
      unshade(to_type({10, 250, 0, 255}, SampleType::uint8, grid).view(), options, {{}, view_of(shading, grid), {}});
  EXPECT_EQ(to_values(result.image), Values({0, 255, 0, 255}));
  EXPECT_EQ(result.clipped, 2);
}

TEST(Unshade, MemoryLayoutDoesNotMatter) {
  for_all_grids(900, [](const Grid& grid, Random& random) {
    const Scene scene = make_scene(grid, 2, 3, 0.1, random);
    // Planar, column-major, backwards and unaligned.
    std::vector<std::byte> bytes(scene.image.size() * sizeof(double) + 1);
    ImageView view = view_of(scene.image, grid, 2);
    std::byte* origin = bytes.data() + bytes.size() - sizeof(double);
    view.data = origin;
    view.channel_stride = -8;
    for (std::size_t axis = 0; axis < grid.axes(); ++axis) {
      view.strides[axis] = view.channel_stride;
      view.channel_stride *= static_cast<std::ptrdiff_t>(grid.shape()[axis]);
    }
    for (std::size_t i = 0; i < scene.image.size(); ++i) {
      std::byte* at = origin + static_cast<std::ptrdiff_t>(i % 2) * view.channel_stride;
      for (std::size_t axis = grid.axes(), rest = i / 2; axis-- > 0; rest /= grid.shape()[axis]) {
        at += static_cast<std::ptrdiff_t>(rest % grid.shape()[axis]) * view.strides[axis];
      }
      std::memcpy(at, &scene.image[i], sizeof(double));
    }
    for (const Preset preset : presets) {
      EXPECT_EQ(to_values(unshade(view, with_preset(preset)).image),
                to_values(unshade(view_of(scene.image, grid, 2), with_preset(preset)).image));
    }
  });
}

TEST(Unshade, MaskedClearAndNonFinitePixelsAreLeftOutAlike) {
  Random random(3);
  const Scene scene = make_scene(Grid({30, 40}), 3, 3, 0.1, random);
  Values mask(scene.grid.pixels(), 1);
  std::fill(mask.begin() + 300, mask.begin() + 500, 0);
  Values garbage = scene.image;
  Values holes = scene.image;
  Values with_alpha;
  for (std::size_t i = 0; i < garbage.size(); ++i) {
    if (mask[i / 3] == 0) {
      garbage[i] = 1e6;
      holes[i] = i % 3 == 0 ? not_a_number : 1;
    }
    with_alpha.push_back(garbage[i]);
    if (i % 3 == 2) with_alpha.push_back(mask[i / 3] / 2);
  }
  for (const Preset preset : presets) {
    UnshadeOptions options = with_preset(preset);
    options.transfer = Transfer::linear;
    // Without a mask, this preset looks for one.
    if (preset == Preset::mri) continue;
    const UnshadeInputs masked{view_of(mask, scene.grid), {}, {}};
    const Values expected = to_values(unshade(view_of(scene.image, scene.grid, 3), options, masked).field.values);
    EXPECT_EQ(to_values(unshade(view_of(garbage, scene.grid, 3), options, masked).field.values), expected);
    EXPECT_EQ(to_values(unshade(view_of(holes, scene.grid, 3), options).field.values), expected);
    options.alpha = true;
    const UnshadeResult result = unshade(view_of(with_alpha, scene.grid, 4), options);
    EXPECT_EQ(to_values(result.field.values), expected);
    const Values out = to_values(result.image);
    for (std::size_t i = 3; i < out.size(); i += 4) ASSERT_EQ(out[i], with_alpha[i]);
  }
}

TEST(Unshade, AConstantImageComesBackUnchanged) {
  for (const Grid& grid : {Grid({1, 1}), Grid({1, 9}), Grid({9, 1}), Grid({20, 30}), Grid({3, 4, 5})}) {
    for (const double level : {0.0, 77.0, 255.0}) {
      const Values values(grid.pixels() * 3, level);
      for (const Preset preset : presets) {
        for (const Prior prior : {Prior::quadratic, Prior::tv, Prior::thin_plate}) {
          UnshadeOptions options = with_preset(preset);
          options.prior = prior;
          options.max_iterations = 20;
          const UnshadeResult result = unshade(to_type(values, SampleType::uint8, grid, 3).view(), options);
          EXPECT_EQ(to_values(result.image), values);
          EXPECT_EQ(result.summary.stop_reason, StopReason::converged);
        }
      }
    }
  }
}

TEST(Unshade, TheUnitsOfAFloatImageDoNotMatter) {
  Random random(4);
  const Scene scene = make_scene(Grid({40, 50}), 1, 2, 0.1, random);
  const Values expected = to_values(unshade(view_of(scene.image, scene.grid)).image);
  for (const double factor : {1e-12, 1e12}) {
    const Values scaled = times(scene.image, factor);
    EXPECT_LT(max_difference(times(to_values(unshade(view_of(scaled, scene.grid)).image), 1 / factor), expected), 1e-3);
  }
}

TEST(Unshade, AnyMixOfOptionsGivesAFiniteResultWithTheSameBitsOnAnyThreads) {
  for_all_grids(
      3000,
      [](const Grid& grid, Random& random) {
        const Scene scene = make_scene(grid, 1 + random() % 5, 3, 0.2, random);
        UnshadeOptions options = with_preset(presets[random() % presets.size()]);
        options.prior = static_cast<Prior>(random() % 3);
        options.tv_solver = static_cast<TvSolver>(random() % 2);
        options.scale = std::pow(10, uniform(1, -4, 1, random)[0]);
        for (const char* name : {"shadows", "tint", "separate_channels", "region_jumps", "outliers", "tileable"}) {
          if (random() % 2 == 0) set_option(options, name, random() % 2 == 0);
        }
        if (options.prior == Prior::tv) options.shadows.reset();
        for (const char* name : {"flatness", "potts"}) {
          if (random() % 2 == 0) set_option(options, name, uniform(1, 0, 2, random)[0]);
        }
        const Values weights = uniform(grid.pixels(), 0, 5, random);
        Values regions(grid.pixels());
        std::fill(regions.begin() + std::ssize(regions) / 3, regions.end(), 7);
        UnshadeInputs inputs;
        if (random() % 2 == 0) inputs.weights = view_of(weights, grid);
        if (random() % 2 == 0) inputs.regions = view_of(regions, grid);
        const UnshadeResult result = unshade(view_of(scene.image, grid, scene.channels), options, inputs);
        EXPECT_TRUE(
            std::isfinite(mean(to_values(result.image)) + result.summary.energy + mean(result.mixture.covariances)));
        options.threads = 1;
        EXPECT_EQ(to_values(unshade(view_of(scene.image, grid, scene.channels), options, inputs).image),
                  to_values(result.image));
      },
      100);
}

TEST(Unshade, ErrorsNameTheArgument) {
  const Grid grid({4, 5});
  const Values ones(20, 1);
  const Values zeros(20);
  const Values unknown(20, not_a_number);
  const ImageView image = view_of(ones, grid);
  EXPECT_EQ(faulty_argument(ImageView(), {}), "image");
  EXPECT_EQ(faulty_argument(image, {}, {view_of(ones, Grid({5, 4})), {}, {}}), "mask");
  EXPECT_EQ(faulty_argument(image, {}, {view_of(zeros, grid), {}, {}}), "mask");
  EXPECT_EQ(faulty_argument(image, {}, {{}, view_of(zeros, grid), {}}), "initial_shading");
  EXPECT_EQ(faulty_argument(image, {}, {{}, view_of(unknown, grid), {}}), "initial_shading");
  EXPECT_EQ(faulty_argument(image, {}, {{}, {}, Mixture{{1}, {0, 0}, {1, 0, 0, 1}}}), "initial_mixture");
  const Values negative(20, -1);
  Values many(40);
  std::iota(many.begin(), many.end(), 0);
  EXPECT_EQ(faulty_argument(image, {}, {.weights = view_of(negative, grid)}), "weights");
  EXPECT_EQ(faulty_argument(image, {}, {.weights = view_of(zeros, grid)}), "weights");
  EXPECT_EQ(faulty_argument(image, {}, {.regions = view_of(unknown, grid)}), "regions");
  EXPECT_EQ(faulty_argument(view_of(many, Grid({40})), {}, {.regions = view_of(many, Grid({40}))}), "regions");
  EXPECT_EQ(faulty_argument(image, {}, {.dark = view_of(unknown, grid)}), "dark");
  EXPECT_EQ(faulty_argument(image, {}, {.dark = view_of(ones, Grid({2, 2}))}), "dark");
  EXPECT_EQ(faulty_argument(image, {.preset = Preset::paper, .white = true}), "white");
  UnshadeOptions options;
  options.scale = not_a_number;
  EXPECT_EQ(faulty_argument(image, options), "scale");
  options.scale = options.gamma = 1;
  EXPECT_EQ(faulty_argument(image, options), "gamma");
  EXPECT_THROW(Grid({3, 0}), InvalidArgument);
  EXPECT_THROW(Grid({3, 3}, {1, 0}), InvalidArgument);
  EXPECT_THROW(Grid({1ULL << 32, 1ULL << 32}), InvalidArgument);
}

TEST(Unshade, OptionsGoByName) {
  UnshadeOptions options;
  set_option(options, "prior", std::string("tv"));
  set_option(options, "gamma", std::int64_t{3});
  EXPECT_EQ(options.prior, Prior::tv);
  EXPECT_EQ(get_option(options, "gamma"), OptionValue(3.0));
  EXPECT_EQ(get_option(options, "components"), OptionValue());
  EXPECT_THROW(set_option(options, "components", 2.5), InvalidArgument);
  EXPECT_THROW(set_option(options, "colour", true), InvalidArgument);
  try {
    set_option(options, "components", std::int64_t{0});
    FAIL();
  } catch (const InvalidArgument& error) {
    EXPECT_STREQ(error.what(), "components must be a whole number from 1 to 1024, not 0");
  }
}

TEST(Monitor, ACallbackThatThrowsCancelsTheOtherThreads) {
  Monitor monitor(5, [](const Progress&) -> bool { throw std::domain_error("stop"); });
  EXPECT_THROW(monitor.record(1), std::domain_error);
  EXPECT_TRUE(monitor.cancelled());
}

TEST(Unshade, TheCallbackSeesEachIterationAndCanStop) {
  Random random(5);
  const Scene scene = make_scene(Grid({40, 50}), 3, 3, 0.1, random);
  const ImageView image = view_of(scene.image, scene.grid, 3);
  Values seen;
  const UnshadeResult result = unshade(image, with_preset(Preset::paper), {}, [&](const Progress& progress) {
    if (progress.iteration > std::ssize(seen)) seen.push_back(progress.energy);
    return progress.iteration < 2;
  });
  EXPECT_EQ(result.summary.stop_reason, StopReason::cancelled);
  EXPECT_EQ(result.summary.iterations, 2);
  EXPECT_EQ(result.summary.energies, seen);
  UnshadeOptions options;
  options.threads = 2;
  EXPECT_THROW((void)unshade(image, options, {}, [](const Progress&) -> bool { throw std::domain_error("stop"); }),
               std::domain_error);
}

}  // namespace
}  // namespace sfumato::test
