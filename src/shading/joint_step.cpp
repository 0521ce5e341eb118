#include "shading/joint_step.hpp"

#include <vector>

#include "core/parallel.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "shading/joint_step.cpp"
#include <hwy/foreach_target.h>

#include "core/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace sfumato::HWY_NAMESPACE {

// For the shift s = after - before, `sums` holds the projections of s, then of s (x - (before + after) / 2) for each
// channel x.
void project_shift_chunk(const Chunk& chunk, const Samples& samples, const Fractions& responsibilities,
                         const Plane& before_plane, const Plane& after_plane, std::span<double> sums) {
  const std::size_t components = responsibilities.columns();
  RunValues shift;
  RunValues product;
  for (const Run run : chunk) {
    const float* before = before_plane.at(run);
    const float* after = after_plane.at(run);
    for (std::size_t x = 0; x < run.padded; x += lanes) store(load(after + x) - load(before + x), &shift[x]);
    responsibilities.project(run, shift.data(), sums);
    for (std::size_t i = 0; i < samples.channels.size(); ++i) {
      const float* values = samples.channels[i].at(run);
      for (std::size_t x = 0; x < run.padded; x += lanes) {
        const Vector step = load(&shift[x]);
        store(step * hn::NegMulAdd(splat(0.5F), step, load(values + x) - load(before + x)), &product[x]);
      }
      responsibilities.project(run, product.data(), sums.subspan((i + 1) * components));
    }
  }
}

}  // namespace sfumato::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sfumato {

HWY_EXPORT(project_shift_chunk);

DataTerm eliminate_means(std::span<const Gaussian> gaussians, const Moments& moments, double damping,
                         GreyResponse& response) {
  Coupling coupling{&response.responsibilities, std::vector<double>(gaussians.size())};
  std::vector<float> relief(gaussians.size());
  for (std::size_t k = 0; k < gaussians.size(); ++k) {
    if (moments.empty(k)) continue;
    const double inertia = moments.count(k) * (1 + damping);
    double pull = 0;
    for (std::size_t i = 0; i < moments.channels(); ++i) pull += gaussians[k].pull[i] * moments.first(k, i);
    coupling.gains[k] = gaussians[k].stiffness / inertia;
    // The part of the force that goes once the mean has moved to its points.
    relief[k] = static_cast<float>(-pull / inertia);
  }
  for_each_chunk(response.force.layout(), [&](const Chunk& chunk) { coupling.spread(chunk, relief, response.force); });
  return {response.weights, response.force, coupling};
}

Moments shift_moments(Moments moments, const Samples& samples, const Fractions& responsibilities, const Plane& before,
                      const Plane& after) {
  // Only the change goes through the rounded responsibilities, so their rounding doesn't move EM's fixed points.
  const std::size_t components = moments.components();
  const std::size_t channels = moments.channels();
  const std::vector<double> sums =
      sum_chunks(samples.layout(), (channels + 1) * components, [&](const Chunk& chunk, std::span<double> share) {
        HWY_DYNAMIC_DISPATCH(project_shift_chunk)(chunk, samples, responsibilities, before, after, share);
      });
  for (std::size_t k = 0; k < components; ++k) {
    // (d_i - s) (d_j - s) = d_i d_j - s (d_i - s / 2) - s (d_j - s / 2).
    const auto change = [&](std::size_t i) { return sums[(i + 1) * components + k] - moments.centre(k, i) * sums[k]; };
    for (std::size_t i = 0; i < channels; ++i) {
      moments.first(k, i) -= sums[k];
      for (std::size_t j = 0; j <= i; ++j) moments.second(k, i, j) -= change(i) + change(j);
    }
  }
  return moments;
}

}  // namespace sfumato
#endif
