#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "support.hpp"

namespace sfumato::test {
namespace {

Mixture textbook_step(const Values& points, const Mixture& mixture) {
  const std::size_t n = mixture.channels();
  const std::size_t components = mixture.components();
  const std::size_t count = points.size() / n;
  const Values shares = posterior(points, mixture).responsibilities;
  Mixture next{Values(components), Values(components * n), Values(components * n * n)};
  for (std::size_t k = 0; k < components; ++k) {
    double total = 0;
    for (std::size_t p = 0; p < count; ++p) total += shares[p * components + k];
    next.weights[k] = total / static_cast<double>(count);
    for (std::size_t i = 0; i < points.size(); ++i)
      next.means[k * n + i % n] += shares[i / n * components + k] * points[i] / total;
    for (std::size_t p = 0; p < count; ++p) {
      const auto offset = [&](std::size_t i) { return points[p * n + i] - next.means[k * n + i]; };
      for (std::size_t i = 0; i < n * n; ++i) {
        next.covariances[k * n * n + i] += shares[p * components + k] * offset(i / n) * offset(i % n) / total;
      }
    }
  }
  return next;
}

TEST(Mixture, OneIterationIsTheTextbookStepForAnyChannelsOnEveryTarget) {
  for_all_grids(
      2500,
      [](const Grid& grid, Random& random) {
        const std::size_t channels = 1 + random() % 6;
        const Mixture start = random_mixture(1 + random() % 7, channels, 0.2, random);
        const Values points = uniform(grid.pixels() * channels, 0, 1, random);
        const Mixture expected = textbook_step(points, start);
        for_each_target([&] {
          const MixtureResult result =
              fit_mixture(view_of(points, grid, channels), {.min_variance = 1e-7, .max_iterations = 1}, start);
          EXPECT_LT(max_difference(result.mixture.weights, expected.weights), 1e-5);
          EXPECT_LT(max_difference(result.mixture.means, expected.means), 1e-5);
          EXPECT_LT(max_difference(result.mixture.covariances, expected.covariances), 1e-5);
        });
      },
      20);
}

TEST(Mixture, DensitiesResponsibilitiesAndLabelsMatchTheFormula) {
  for_all_grids(1500, [](const Grid& grid, Random& random) {
    const std::size_t channels = 1 + random() % 5;
    const Mixture mixture = random_mixture(4, channels, 0.02, random);
    const Values points = uniform(grid.pixels() * channels, -0.5, 1.5, random);
    const ImageView view = view_of(points, grid, channels);
    const Posterior expected = posterior(points, mixture);
    EXPECT_LT(
        max_difference(to_values(evaluate_mixture(view, mixture, MixtureOutput::log_density)), expected.log_densities),
        1e-4);
    EXPECT_LT(max_difference(to_values(evaluate_mixture(view, mixture, MixtureOutput::responsibilities)),
                             expected.responsibilities),
              1e-4);
    const Values labels = to_values(evaluate_mixture(view, mixture, MixtureOutput::labels));
    for (std::size_t p = 0; p < labels.size(); ++p) {
      const double* shares = &expected.responsibilities[4 * p];
      EXPECT_NEAR(shares[static_cast<std::size_t>(labels[p])], *std::max_element(shares, shares + 4), 1e-4);
    }
    const double energy = fit_mixture(view, {.max_iterations = 0}, mixture).summary.energy;
    EXPECT_NEAR(energy / static_cast<double>(grid.pixels()), -mean(expected.log_densities), 1e-4);
  });
}

TEST(Mixture, FindsSeparateClustersAtAnyScaleAndOffset) {
  for (const auto& [scale, offset] : {std::pair{1.0, 0.0}, {1e-12, 0.0}, {1e12, 0.0}, {1.0, 1e9}}) {
    Random random(3);
    Values points = uniform(3000, -0.5, 0.5, random);
    for (std::size_t i = 0; i < points.size(); ++i)
      points[i] = offset + scale * (points[i] + 10.0 * static_cast<double>(i % 3));
    const MixtureOptions options{.components = 3, .min_variance = 1e-6 * scale * scale};
    Mixture mixture = fit_mixture(view_of(points, Grid({3000})), options).mixture;
    std::sort(mixture.means.begin(), mixture.means.end());
    EXPECT_LT(max_difference(mixture.means, {offset, offset + 10 * scale, offset + 20 * scale}), 0.03 * scale);
    EXPECT_LT(max_difference(mixture.covariances, Values(3, scale * scale / 12)), 0.01 * scale * scale);
  }
}

TEST(Mixture, SpareComponentsGetNoWeightAndVariancesKeepTheirFloor) {
  const Values points{1, 1, 5, 1, 5, 1, 1, 1};
  const Mixture mixture = fit_mixture(view_of(points, Grid({8})), {.components = 5, .min_variance = 0.01}).mixture;
  Values weights = mixture.weights;
  std::sort(weights.begin(), weights.end());
  EXPECT_LT(max_difference(weights, {0, 0, 0, 0.25, 0.75}), 1e-6);
  EXPECT_LT(max_difference(mixture.covariances, Values(5, 0.01)), 1e-9);
}

TEST(Mixture, TheFloorRaisesOnlyTheFlatDirection) {
  const Values points{-1, -1, 1, 1};
  const Mixture mixture = fit_mixture(view_of(points, Grid({2}), 2), {.min_variance = 0.5}).mixture;
  EXPECT_LT(max_difference(mixture.covariances, {1.25, 0.75, 0.75, 1.25}), 1e-6);
}

TEST(Mixture, TheSeedDecidesTheStart) {
  Random random(4);
  const Values points = uniform(4000, 0, 1, random);
  const auto means = [&](std::int64_t seed) {
    return fit_mixture(view_of(points, Grid({2000}), 2), {.components = 6, .max_iterations = 1, .seed = seed})
        .mixture.means;
  };
  EXPECT_EQ(means(1), means(1));
  EXPECT_NE(means(1), means(2));
}

TEST(Mixture, RefusesPointsAndMixturesThatMakeNoSense) {
  const Values points{0, 1, std::numeric_limits<double>::quiet_NaN()};
  EXPECT_THROW((void)fit_mixture(view_of(points, Grid({3}))), InvalidArgument);
  for (const Mixture& bad : {Mixture{}, Mixture{{1}, {0, 0}, {1}}, Mixture{{1}, {0}, {-1}}, Mixture{{0}, {0}, {1}},
                             Mixture{{1}, {points[2]}, {1}}}) {
    EXPECT_THROW((void)fit_mixture(view_of(points, Grid({2})), {}, bad), InvalidArgument);
  }
}

}  // namespace
}  // namespace sfumato::test
