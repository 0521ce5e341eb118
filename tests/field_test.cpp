#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string_view>

#include "support.hpp"

namespace sfumato::test {
namespace {

using Bytes = std::vector<std::byte>;

// Builds a file from the description in docs/fields.md.
Bytes file_of(std::vector<std::uint32_t> words) {
  Bytes bytes;
  for (const char letter : std::string_view("SFUMATOF")) bytes.push_back(static_cast<std::byte>(letter));
  const auto put = [&](std::uint32_t word) {
    for (int i = 0; i < 4; ++i) bytes.push_back(static_cast<std::byte>(word >> (8 * i)));
  };
  std::for_each(words.begin(), words.end(), put);
  std::uint32_t hash = 0x811c9dc5;
  for (const std::byte byte : bytes) hash = (hash ^ std::to_integer<std::uint32_t>(byte)) * 0x01000193;
  put(hash);
  return bytes;
}

// Version 1, multiplicative, linear, one channel, no alpha, two axes. Values of 1 x 5: 0 0 0 1 -2. No detail. A dark
// of 4.
const std::vector<std::uint32_t> version_1{1, 0,          1,          1, 0, 2, 1, 1, 5, 3,
                                           2, 0x3f800000, 0xc0000000, 0, 1, 1, 1, 0, 1, 0x40800000};

TEST(Field, FormatVersion1OpensAndIsWhatIsWritten) {
  const Field field = field_from_bytes(file_of(version_1));
  const Values image(5, 14);
  EXPECT_LT(max_difference(to_values(apply(view_of(image, Grid({1, 5})), field).image),
                           {10, 10, 10, 10 / std::exp(1), 10 * std::exp(2)}),
            1e-4);
  EXPECT_EQ(to_bytes(field), file_of(version_1));
}

TEST(Field, DamageIsRefusedAndNoWordsCrashTheReader) {
  const Bytes whole = file_of(version_1);
  for (std::size_t at = 0; at < whole.size(); ++at) {
    EXPECT_THROW((void)field_from_bytes(std::span(whole).first(at)), InvalidArgument);
    Bytes flipped = whole;
    flipped[at] ^= std::byte{4};
    EXPECT_THROW((void)field_from_bytes(flipped), InvalidArgument);
  }
  Random random(1);
  int refused = 0;
  for (int attempt = 0; attempt < 3000; ++attempt) {
    std::vector<std::uint32_t> words = version_1;
    for (int change = 0; change <= attempt % 3; ++change) {
      words[random() % words.size()] = static_cast<std::uint32_t>(random() % 4 == 0 ? random() : random() % 7);
    }
    try {
      const Field field = field_from_bytes(file_of(words));
      EXPECT_EQ(to_values(field_from_bytes(to_bytes(field)).values), to_values(field.values));
    } catch (const InvalidArgument&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, 1000);
}

TEST(Field, ASavedFieldReproducesUnshadeExactly) {
  for_all_grids(5000, [](const Grid& grid, Random& random) {
    const Scene scene = make_scene(grid, 1 + random() % 4, 3, 0.3, random);
    const Image image = to_type(times(scene.image, 200), random() % 2 == 0 ? SampleType::int16 : SampleType::float32,
                                grid, scene.channels);
    const UnshadeResult result =
        unshade(image.view(), {.preset = static_cast<Preset>(random() % 8), .max_iterations = 2});
    const Corrected again = apply(image.view(), field_from_bytes(to_bytes(result.field)));
    EXPECT_EQ(to_values(again.image), to_values(result.image));
    EXPECT_EQ(again.clipped, result.clipped);
  });
}

TEST(Field, AMeasuredFlatIsNormalisedAndASavedShadingIsNot) {
  const Grid grid({1, 3});
  const Values dark{100};
  const Values image{150, 200, 300};
  const Image flat = to_type({1100, 2100, 4100}, SampleType::uint16, grid);
  EXPECT_LT(max_difference(
                to_values(apply(view_of(image, grid), field_from_shading(flat.view(), view_of(dark, Grid({1})))).image),
                Values(3, 100)),
            1e-3);
  const Values shading{0.5, 0, 4};
  EXPECT_LT(max_difference(to_values(apply(view_of(image, grid), field_from_shading(view_of(shading, grid))).image),
                           {300, 200, 75}),
            1e-3);
  EXPECT_THROW((void)field_from_shading(view_of(Values(3), grid)), InvalidArgument);
}

TEST(Field, AFloatShadingAndADarkUndoAnSrgbImageAsItsFieldDoes) {
  Random random(2);
  const Scene scene = make_scene(Grid({40, 50}), 3, 3, 0.2, random);
  const Image image = to_type(times(scene.image, 200), SampleType::uint8, scene.grid, 3);
  const Values level{20};
  const ImageView dark = view_of(level, Grid({1}));
  const UnshadeResult result = unshade(image.view(), {.preset = Preset::texture}, {.dark = dark});
  const Image shading = render_shading(result.field, scene.grid);
  Values expected = to_values(image);
  const Values light = to_values(shading);
  for (std::size_t i = 0; i < light.size(); ++i) {
    expected[i] = std::max(0.0, 255 * encode((decode(expected[i] / 255) - decode(20.0 / 255)) / light[i]));
  }
  EXPECT_LT(max_difference(to_values(result.image), expected), 0.51);
  EXPECT_LT(max_difference(to_values(apply(image.view(), field_from_shading(shading.view(), dark)).image), expected),
            0.51);
}

TEST(Field, AShadingWithChannelsStartsAFitWhereItLeftOff) {
  Random random(3);
  const Scene scene = make_scene(Grid({40, 50}), 3, 3, 0.2, random);
  const Values shading = uniform(scene.image.size(), 0.5, 2, random);
  for (const bool separate : {false, true}) {
    const UnshadeOptions options{
        .preset = Preset::object, .tint = true, .separate_channels = separate, .max_iterations = 0};
    const Field field =
        unshade(view_of(scene.image, scene.grid, 3), options, {.initial_shading = view_of(shading, scene.grid, 3)})
            .field;
    const Values found = to_values(render_shading(field, scene.grid));
    for (std::size_t i = 3; i < found.size(); ++i)
      ASSERT_NEAR(found[i] / found[i % 3], shading[i] / shading[i % 3], 1e-4);
  }
}

TEST(Field, MustSuitTheImage) {
  const Values values(24, 1);
  const Field field = field_from_shading(view_of(values, Grid({2, 4}), 3));
  EXPECT_THROW((void)apply(view_of(values, Grid({2, 3, 4})), field), InvalidArgument);
  EXPECT_THROW((void)apply(view_of(values, Grid({3, 4}), 2), field), InvalidArgument);
  EXPECT_THROW((void)apply(view_of(values, Grid({3, 4})), Field()), InvalidArgument);
  EXPECT_EQ(to_values(apply(view_of(values, Grid({3, 2}), 4), field).image), values);
}

}  // namespace
}  // namespace sfumato::test
