#include "core/filters.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "discrete/merging.hpp"
#include "support.hpp"

namespace sfumato::test {
namespace {

TEST(Filters, DilationIsTheLargestValueInTheBoxOnEveryTarget) {
  for_all_grids(3000, [](const Grid& grid, Random& random) {
    const Values values = uniform(grid.pixels(), -2, -1, random);
    // Growing by one pixel along an axis, as often as fits in the radius.
    Values expected = values;
    for (int round = 1; round <= 6; ++round) {
      for (std::size_t axis = 0; axis < max_axes; ++axis) {
        const Values before = expected;
        for (const Edge& edge : edges_of(grid)) {
          if (edge.axis != axis || round * edge.length > 3) continue;
          expected[edge.from] = std::max(expected[edge.from], before[edge.to]);
          expected[edge.to] = std::max(expected[edge.to], before[edge.from]);
        }
      }
    }
    for_each_target([&] {
      EXPECT_EQ(to_values(dilate(to_plane(values, grid), 3)), expected);
      EXPECT_EQ(to_values(erode(to_plane(times(values, -1), grid), 3)), times(expected, -1));
    });
  });
}

TEST(Filters, ABlurredPointHasTheVarianceAskedForAcrossRuns) {
  const Grid grid({5000}, {0.5});
  Values point(5000);
  point[max_run] = 1;
  const Values blurred = to_values(blur(to_plane(point, grid), 2));
  double spread = 0;
  for (std::size_t i = 0; i < blurred.size(); ++i)
    spread += blurred[i] * std::pow(0.5 * (static_cast<double>(i) - max_run), 2);
  EXPECT_NEAR(mean(blurred) * 5000, 1, 1e-6);
  EXPECT_NEAR(spread, 4, 0.1);
}

TEST(Merging, AGapInAnEdgeDoesNotJoinTwoRegions) {
  const Grid grid({80, 90});
  Random random(1);
  Values across = uniform(grid.pixels(), 0, 0.02, random);
  for (std::size_t row = 0; row < 80; ++row) across[row * 90 + 42] = row >= 30 && row < 36 ? 0.02 : 0.3;
  const EdgePlanes strengths{to_plane(across, grid), to_plane(uniform(grid.pixels(), 0, 0.02, random), grid)};
  const Regions regions = merge_regions(strengths, 0.06F);
  const Values labels = to_values(regions.labels);
  EXPECT_EQ(regions.count, 2);
  for (std::size_t row = 0; row < 80; ++row) {
    EXPECT_EQ(labels[row * 90 + 30], 0);
    EXPECT_EQ(labels[row * 90 + 55], 1);
  }
}

}  // namespace
}  // namespace sfumato::test
