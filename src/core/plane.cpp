#include "core/plane.hpp"

#include <algorithm>

#include "core/parallel.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/plane.cpp"
#include <hwy/foreach_target.h>

#include "core/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace sfumato::HWY_NAMESPACE {

void combine_chunk(const Chunk& chunk, float a, const Plane& x_plane, float b, Plane& y_plane) {
  for (const Run run : chunk) {
    const float* x = x_plane.at(run);
    float* y = y_plane.at(run);
    for (std::size_t i = 0; i < run.padded; i += lanes) {
      store(hn::MulAdd(splat(a), load(x + i), splat(b) * load(y + i)), y + i);
    }
  }
}

double dot_chunk(const Chunk& chunk, const Plane& x_plane, const Plane& y_plane) {
  double result = 0;
  for (const Run run : chunk) {
    const float* x = x_plane.at(run);
    const float* y = y_plane.at(run);
    Vector sum = zero();
    for (std::size_t i = 0; i < run.padded; i += lanes) sum = hn::MulAdd(load(x + i), load(y + i), sum);
    result += total(sum);
  }
  return result;
}

void weighted_sums_chunk(const Chunk& chunk, const Plane& values, const Plane& weights, std::span<double> sums) {
  for (const Run run : chunk) {
    Vector powers[3] = {zero(), zero(), zero()};
    for (std::size_t i = 0; i < run.padded; i += lanes) {
      Vector term = load(weights.at(run) + i);
      for (Vector& power : powers) {
        power += term;
        term *= load(values.at(run) + i);
      }
    }
    for (std::size_t power = 0; power < 3; ++power) sums[power] += total(powers[power]);
  }
}

}  // namespace sfumato::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sfumato {

HWY_EXPORT(combine_chunk);
HWY_EXPORT(dot_chunk);
HWY_EXPORT(weighted_sums_chunk);

Plane::Plane(const Layout& layout, std::size_t stride) : layout_(layout), stride_(stride) {
  const std::size_t count = (layout.rows() - 1) * stride + layout.stride() + 2 * guard;
  storage_ = allocate<float>(count);
  constexpr std::size_t piece = 1 << 16;
  for_each_index(divide_up(count, piece), [&](std::size_t index) {
    std::fill_n(storage_.get() + index * piece, std::min(piece, count - index * piece), 0.0F);
  });
}

Plane::Plane(const Layout& layout) : Plane(layout, layout.stride()) {}

Plane Plane::repeating(const Layout& layout, float value, std::size_t width) {
  Plane plane(layout, 0);
  std::fill_n(plane.at(0, 0), width, value);
  return plane;
}

EdgePlanes make_edge_planes(const Layout& layout) {
  EdgePlanes planes;
  for (std::size_t axis = 0; axis < layout.axes(); ++axis) planes[axis] = Plane(layout);
  return planes;
}

void copy(const Plane& from, Plane& to) {
  for_each_chunk(to.layout(), [&](const Chunk& chunk) {
    for (const Run run : chunk) std::copy_n(from.at(run), run.count, to.at(run));
  });
}

void fill(float value, Plane& plane) {
  for_each_chunk(plane.layout(), [&](const Chunk& chunk) {
    for (const Run run : chunk) std::fill_n(plane.at(run), run.count, value);
  });
}

void combine(const Chunk& chunk, float a, const Plane& x, float b, Plane& y) {
  HWY_DYNAMIC_DISPATCH(combine_chunk)(chunk, a, x, b, y);
}

void combine(float a, const Plane& x, float b, Plane& y) {
  for_each_chunk(y.layout(), [&](const Chunk& chunk) { combine(chunk, a, x, b, y); });
}

double dot(const Chunk& chunk, const Plane& x, const Plane& y) {
  return HWY_DYNAMIC_DISPATCH(dot_chunk)(chunk, x, y);
}

double dot(const Plane& x, const Plane& y) {
  return sum_chunks(x.layout(), [&](const Chunk& chunk) { return dot(chunk, x, y); });
}

std::array<double, 3> weighted_sums(const Plane& values, const Plane& weights) {
  const std::vector<double> sums = sum_chunks(values.layout(), 3, [&](const Chunk& chunk, std::span<double> share) {
    HWY_DYNAMIC_DISPATCH(weighted_sums_chunk)(chunk, values, weights, share);
  });
  return {sums[0], sums[1], sums[2]};
}

Image to_image(std::span<const Plane> planes, const Grid& grid, double factor) {
  const Layout layout(grid);
  Image image(SampleType::float32, grid, planes.size());
  for_each_chunk(layout, [&](const Chunk& chunk) {
    for (const Run run : chunk) {
      for (std::size_t channel = 0; channel < planes.size(); ++channel) {
        const float* from = planes[channel].at(run);
        float* to = static_cast<float*>(image.data()) + layout.index(run) * planes.size() + channel;
        for (std::size_t x = 0; x < run.count; ++x) to[x * planes.size()] = static_cast<float>(from[x] * factor);
      }
    }
  });
  return image;
}

}  // namespace sfumato
#endif
