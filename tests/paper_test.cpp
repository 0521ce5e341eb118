// The paper's three algorithms.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "shading/fit.hpp"
#include "support.hpp"

namespace sfumato::test {
namespace {

enum class Algorithm { quadratic, primal, dual };
constexpr std::array algorithms{Algorithm::quadratic, Algorithm::primal, Algorithm::dual};

UnshadeOptions paper(Algorithm algorithm, double gamma, int components) {
  UnshadeOptions options;
  options.preset = Preset::paper;
  options.prior = algorithm == Algorithm::quadratic ? Prior::quadratic : Prior::tv;
  options.tv_solver = algorithm == Algorithm::dual ? TvSolver::dual : TvSolver::primal;
  options.gamma = gamma;
  options.components = components;
  options.min_variance = 1e-3;
  options.alpha = false;
  return options;
}

UnshadeResult run(const Scene& scene, const UnshadeOptions& options, const UnshadeInputs& inputs = {}) {
  return unshade(view_of(scene.image, scene.grid, scene.channels), options, inputs);
}

// Minus equation (7).
double energy_of(const Scene& scene, const Values& mask, const Values& shading, const Mixture& mixture,
                 const UnshadeOptions& options) {
  Values unshaded = scene.image;
  for (std::size_t i = 0; i < unshaded.size(); ++i) unshaded[i] -= shading[i / scene.channels];
  const Values densities = posterior(unshaded, mixture).log_densities;
  const Values slope = slopes(shading, scene.grid);
  double energy = 0;
  for (std::size_t p = 0; p < mask.size(); ++p) {
    energy += *options.gamma / 2 * std::pow(slope[p], options.prior == Prior::tv ? 1 : 2) - mask[p] * densities[p];
  }
  return energy;
}

Values random_mask(const Grid& grid, Random& random) {
  Values mask(grid.pixels(), 1);
  for (std::size_t p = 1; p < mask.size(); ++p) mask[p] = random() % 4 == 0 ? 0 : 1;
  return mask;
}

// Equations (15) and (16) as one matrix, with the sum of the shading over the mask held at zero. Returns the shading,
// then the means.
Values dense_joint_step(const Scene& scene, const Values& mask, const Values& shading, const Mixture& mixture,
                        double gamma) {
  const std::size_t pixels = mask.size();
  const std::size_t n = scene.channels;
  const std::size_t size = pixels + mixture.means.size() + 1;
  Values unshaded = scene.image;
  for (std::size_t i = 0; i < unshaded.size(); ++i) unshaded[i] -= shading[i / n];
  const Values shares = posterior(unshaded, mixture).responsibilities;
  Matrix matrix(size);
  Values right_side(size);
  for (const Edge& edge : edges_of(scene.grid)) matrix.tie(edge.from, edge.to, gamma / (edge.length * edge.length));
  for (std::size_t k = 0; k < mixture.components(); ++k) {
    for (std::size_t i = 0; i < n; ++i) {
      Values unit(n);
      unit[i] = 1;
      const Values precision = covariance_of(mixture, k).solve(unit);
      for (std::size_t p = 0; p < pixels; ++p) {
        for (std::size_t j = 0; j < n; ++j) {
          const double weight = mask[p] * shares[p * mixture.components() + k] * precision[j];
          for (const std::size_t row : {p, pixels + k * n + i}) {
            matrix(row, p) += weight;
            matrix(row, pixels + k * n + j) += weight;
            right_side[row] += weight * scene.image[p * n + j];
          }
        }
      }
    }
  }
  for (std::size_t p = 0; p < pixels; ++p) matrix(size - 1, p) = matrix(p, size - 1) = mask[p];
  Values solution = matrix.solve(right_side);
  solution.pop_back();
  return solution;
}

TEST(Paper, TheJointStepEqualsADenseSolve) {
  for_all_grids(150, [](const Grid& grid, Random& random) {
    const std::size_t channels = 1 + random() % 5;
    const Scene scene = make_scene(grid, channels, 3, 0.1, random);
    const Values mask = random_mask(grid, random);
    const Values start = uniform(grid.pixels(), -0.05, 0.05, random);
    const Mixture mixture = random_mixture(1 + random() % 4, channels, 0.1, random);
    const Values expected = dense_joint_step(scene, mask, start, mixture, 30);

    const Samples samples = load_samples("image", {view_of(scene.image, grid, channels), view_of(mask, grid)}, 1, 1);
    ASSERT_EQ(samples.units.unit, 1);
    ShadingState state{to_sample_units("mixture", mixture, samples.units), to_plane(start, grid)};
    Monitor monitor(1);
    fit_shading(samples, *quadratic_step(samples.layout(), {.gamma = 30, .tight = true}), {1e-6}, state, monitor);
    move_constant(dot(samples.weights, state.shading) / samples.count, state);
    Values found = to_values(state.shading);
    const Values means = to_caller_units(state.mixture, samples.units).means;
    found.insert(found.end(), means.begin(), means.end());
    EXPECT_LT(max_difference(found, expected), 1e-4);
  });
}

TEST(Paper, TheEnergyIsEquation7AndNeverRises) {
  for_all_grids(
      500,
      [](const Grid& grid, Random& random) {
        const Scene scene = make_scene(grid, 1 + random() % 4, 4, 0.15, random);
        const Values mask = random_mask(grid, random);
        for (const Algorithm algorithm : algorithms) {
          const UnshadeOptions options = paper(algorithm, std::pow(10, uniform(1, 1, 3, random)[0]), 4);
          const UnshadeResult result = run(scene, options, {view_of(mask, grid), {}, {}});
          const Summary& summary = result.summary;
          EXPECT_TRUE(std::is_sorted(summary.energies.rbegin(), summary.energies.rend()));
          EXPECT_EQ(summary.iterations, std::ssize(summary.energies));
          EXPECT_NE(summary.stop_reason, StopReason::stalled);
          EXPECT_NEAR(summary.energy, energy_of(scene, mask, to_values(result.field.values), result.mixture, options),
                      1e-4 * static_cast<double>(grid.pixels()));
        }
      },
      15);
}

TEST(Paper, NoSmallMoveImprovesAConvergedFit) {
  Random random(5);
  const Scene scene = make_scene(Grid({12, 14}), 3, 3, 0.15, random);
  const Values mask(scene.grid.pixels(), 1);
  for (const Algorithm algorithm : algorithms) {
    const UnshadeOptions options = paper(algorithm, algorithm == Algorithm::quadratic ? 3000 : 100, 3);
    const UnshadeResult result = run(scene, options);
    ASSERT_EQ(result.summary.stop_reason, StopReason::converged);
    const Values shading = to_values(result.field.values);
    const double energy = energy_of(scene, mask, shading, result.mixture, options);
    for (const double step : {-1e-3, 1e-3}) {
      for (std::size_t p = 0; p < shading.size(); p += 5) {
        // One pixel, and everything from it on.
        for (const std::size_t end : {p + 1, shading.size()}) {
          Values moved = shading;
          for (std::size_t i = p; i < end; ++i) moved[i] += step;
          EXPECT_GT(energy_of(scene, mask, moved, result.mixture, options), energy - 1e-3);
        }
      }
      for (std::size_t i = 0; i < result.mixture.means.size(); ++i) {
        Mixture moved = result.mixture;
        moved.means[i] += step;
        EXPECT_GT(energy_of(scene, mask, shading, moved, options), energy);
      }
    }
  }
}

TEST(Paper, PrimalAndDualReachTheSameEnergy) {
  Random random(6);
  for (const Grid& grid : {Grid({400}), Grid({40, 50}), Grid({9, 12, 20}, {2, 1, 1})}) {
    const Scene scene = make_scene(grid, 3, 3, 0.1, random);
    const Values flat(grid.pixels());
    const double primal = run(scene, paper(Algorithm::primal, 150, 3)).summary.energy;
    const double bound = 1e-4 * static_cast<double>(grid.pixels());
    EXPECT_NEAR(run(scene, paper(Algorithm::dual, 150, 3)).summary.energy, primal, bound);
    EXPECT_NEAR(run(scene, paper(Algorithm::dual, 150, 3), {{}, view_of(flat, grid), {}}).summary.energy, primal,
                bound);
  }
}

// Chambolle's projection algorithm for |u - f|^2 / 2 + weight TV(u).
Values denoise(const Values& noisy, const Grid& grid, double weight) {
  const std::vector<Edge> edges = edges_of(grid);
  Values dual(edges.size());
  Values clean = noisy;
  for (int iteration = 0; iteration < 10000; ++iteration) {
    Values squares(noisy.size());
    for (std::size_t e = 0; e < edges.size(); ++e) {
      dual[e] += (clean[edges[e].to] - clean[edges[e].from]) / (5 * weight);
      squares[edges[e].from] += dual[e] * dual[e];
    }
    clean = noisy;
    for (std::size_t e = 0; e < edges.size(); ++e) {
      dual[e] /= std::sqrt(std::max(1.0, squares[edges[e].from]));
      clean[edges[e].from] += weight * dual[e];
      clean[edges[e].to] -= weight * dual[e];
    }
  }
  return clean;
}

TEST(Paper, OneComponentIsTotalVariationDenoising) {
  Random random(7);
  const Scene scene = make_scene(Grid({16, 18}), 1, 2, 0.4, random);
  // The floor is above the image's variance, so it fixes the variance at 0.25.
  const Values expected = denoise(scene.image, scene.grid, 0.25 * 0.8 / 2);
  for (const Algorithm algorithm : {Algorithm::primal, Algorithm::dual}) {
    UnshadeOptions options = paper(algorithm, 0.8, 1);
    options.min_variance = 0.25;
    options.tolerance = 1e-8;
    const UnshadeResult result = run(scene, options);
    Values found = to_values(result.field.values);
    for (double& value : found) value += result.mixture.means[0];
    EXPECT_LT(max_difference(found, expected), 5e-3);
  }
}

TEST(Paper, TheMeansStayDistinctOnAManyColouredImage) {
  Random random(8);
  const Grid grid({60, 60});
  Scene scene = make_scene(grid, 3, 1, 0, random);
  for (std::size_t p = 0; p < grid.pixels(); ++p) {
    const std::size_t corner = random() % 8;
    for (std::size_t i = 0; i < 3; ++i) scene.image[3 * p + i] += (corner >> i) % 2 == 0 ? -0.25 : 0.25;
  }
  for (const Algorithm algorithm : algorithms) {
    UnshadeOptions options = paper(algorithm, algorithm == Algorithm::quadratic ? 3000 : 100, 8);
    options.min_variance.reset();
    const Values means = run(scene, options).mixture.means;
    for (std::size_t a = 0; a < 24; a += 3) {
      for (std::size_t b = 0; b < a; b += 3) {
        EXPECT_GT(std::hypot(means[a] - means[b], means[a + 1] - means[b + 1], means[a + 2] - means[b + 2]), 0.45);
      }
    }
  }
}

TEST(Paper, TotalVariationBeatsQuadraticOnAJump) {
  Random random(9);
  const Scene scene = make_scene(Grid({48, 64}), 3, 3, 0.12, random);
  const auto error = [&](Algorithm algorithm, double gamma) {
    return spread_of_difference(to_values(run(scene, paper(algorithm, gamma, 3)).field.values), scene.shading);
  };
  const double quadratic = std::min({error(Algorithm::quadratic, 300), error(Algorithm::quadratic, 1000),
                                     error(Algorithm::quadratic, 3000), error(Algorithm::quadratic, 10000)});
  EXPECT_LT(error(Algorithm::dual, 40), 0.8 * quadratic);
}

TEST(Paper, EveryTargetAgrees) {
  Random random(10);
  const Scene scene = make_scene(Grid({37, 70}), 3, 3, 0.1, random);
  for (const Algorithm algorithm : algorithms) {
    const UnshadeOptions options = paper(algorithm, algorithm == Algorithm::quadratic ? 3000 : 100, 3);
    const UnshadeResult best = run(scene, options);
    for_each_target([&] {
      const UnshadeResult result = run(scene, options);
      EXPECT_NEAR(result.summary.energy / 2590, best.summary.energy / 2590, 2e-5);
      EXPECT_LT(max_difference(to_values(result.image), to_values(best.image)), 1e-3);
    });
  }
}

TEST(Paper, AnyThreadCountGivesTheSameBits) {
  Random random(11);
  const Scene scene = make_scene(Grid({230, 310}), 3, 3, 0.1, random);
  for (const Algorithm algorithm : algorithms) {
    UnshadeOptions options = paper(algorithm, 100, 3);
    options.max_iterations = 4;
    options.threads = 1;
    const UnshadeResult single = run(scene, options);
    for (const int threads : {2, 3, 0}) {
      options.threads = threads;
      const UnshadeResult result = run(scene, options);
      EXPECT_EQ(result.summary.energies, single.summary.energies);
      EXPECT_EQ(std::memcmp(result.image.data(), single.image.data(), single.image.bytes()), 0);
    }
  }
}

}  // namespace
}  // namespace sfumato::test
