#include "continuous/spline.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/parallel.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "continuous/spline.cpp"
#include <hwy/foreach_target.h>

#include "core/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace sfumato::HWY_NAMESPACE {

// Multiplies rows of `width` floats, a whole number of vectors, by a band, and adds the result. Pixel i of the band
// has its row at `pixels + i * pixel_step`, and output j at `outputs + j * output_step`. The transpose goes the other
// way, from outputs to pixels.
template <bool Transposed, class Pixel, class Output>
HWY_INLINE void multiply_rows(const Spline::Band& band, Pixel* pixels, std::size_t pixel_step, Output* outputs,
                              std::size_t output_step, std::size_t width) {
  for (std::size_t i = 0; i < band.first.size(); ++i) {
    Pixel* pixel = pixels + i * pixel_step;
    for (std::size_t tap = 0; tap < band.width; ++tap) {
      const float weight = band.weights[i * band.width + tap];
      Output* output = outputs + (band.first[i] + tap) * output_step;
      for (std::size_t x = 0; weight != 0 && x < width; x += lanes) {
        if constexpr (Transposed) {
          store(hn::MulAdd(splat(weight), load(output + x), load(pixel + x)), pixel + x);
        } else {
          store(hn::MulAdd(splat(weight), load(pixel + x), load(output + x)), output + x);
        }
      }
    }
  }
}

void gather_rows(const Spline::Band& band, const float* pixels, std::size_t pixel_step, float* outputs,
                 std::size_t output_step, std::size_t width) {
  multiply_rows<false>(band, pixels, pixel_step, outputs, output_step, width);
}

void scatter_rows(const Spline::Band& band, float* pixels, std::size_t pixel_step, const float* outputs,
                  std::size_t output_step, std::size_t width) {
  multiply_rows<true>(band, pixels, pixel_step, outputs, output_step, width);
}

}  // namespace sfumato::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sfumato {
namespace {

HWY_EXPORT(gather_rows);
HWY_EXPORT(scatter_rows);

using Band = Spline::Band;

// A derivative of the four splines that are nonzero at t, from 0 to 1 between two knots.
std::array<double, 4> basis(double t, std::size_t order) {
  const double s = 1 - t;
  switch (order) {
    case 0: return {s * s * s / 6, (4 + t * t * (3 * t - 6)) / 6, (4 + s * s * (3 * s - 6)) / 6, t * t * t / 6};
    case 1: return {-s * s / 2, t * (3 * t - 4) / 2, -s * (3 * s - 4) / 2, t * t / 2};
    case 2: return {s, 3 * t - 2, 3 * s - 2, t};
    default: return {-1, 3, -3, 1};
  }
}

// At the points (i + offset) / size of the axis; derivatives are per point.
Band sample_basis(std::size_t size, std::size_t intervals, double offset, std::size_t order) {
  Band band{intervals + 3, 4, {}, {}};
  const double step = static_cast<double>(intervals) / static_cast<double>(size);
  for (std::size_t i = 0; i < size; ++i) {
    const double at = (static_cast<double>(i) + offset) * step;
    band.first.push_back(std::min(static_cast<std::size_t>(at), intervals - 1));
    for (const double value : basis(at - static_cast<double>(band.first.back()), order)) {
      band.weights.push_back(static_cast<float>(order == 0 ? value : value * step));
    }
  }
  return band;
}

// The products of each spline with itself and the next three.
Band pair_up(const Band& single) {
  Band pairs{4 * single.outputs, 16, {}, {}};
  for (std::size_t i = 0; i < single.first.size(); ++i) {
    pairs.first.push_back(4 * single.first[i]);
    const float* values = &single.weights[4 * i];
    for (std::size_t pair = 0; pair < 16; ++pair) {
      pairs.weights.push_back(pair / 4 + pair % 4 < 4 ? values[pair / 4] * values[pair / 4 + pair % 4] : 0);
    }
  }
  return pairs;
}

// The mean over the axis of the products of a derivative, in knot spacings and in the order of `pair_up`.
std::vector<double> mean_products(std::size_t intervals, std::size_t order) {
  // Four-point Gauss-Legendre quadrature, exact for these polynomials.
  constexpr std::array nodes{0.0694318442029737, 0.3300094782075719, 0.6699905217924281, 0.9305681557970263};
  constexpr std::array shares{0.1739274225687269, 0.3260725774312731, 0.3260725774312731, 0.1739274225687269};
  std::vector<double> means(4 * (intervals + 3));
  for (std::size_t node = 0; node < 4 * intervals; ++node) {
    const std::array<double, 4> values = basis(nodes[node % 4], order);
    for (std::size_t a = 0; a < 4; ++a) {
      for (std::size_t b = a; b < 4; ++b) {
        means[4 * (node / 4 + a) + b - a] += shares[node % 4] * values[a] * values[b] / static_cast<double>(intervals);
      }
    }
  }
  return means;
}

}  // namespace

Spline::Spline(const Layout& layout, double knot_spacing, std::size_t max_size) : layout_(layout) {
  do {
    for (std::size_t axis = 0; axis < layout.axes(); ++axis) {
      const auto pixels = static_cast<double>(layout.size(axis));
      const double intervals = std::min(pixels * layout.spacing(axis) / knot_spacing, pixels / 3);
      counts_[axis] = 3 + static_cast<std::size_t>(std::max(1.0, std::round(intervals)));
    }
    knot_spacing *= 1.05;
  } while (size() > std::max<std::size_t>(max_size, 64));
  for (std::size_t axis = 0; axis < layout.axes(); ++axis) {
    values_[axis] = sample_basis(layout.size(axis), counts_[axis] - 3, 0.5, 0);
    products_[axis] = pair_up(values_[axis]);
    Band slopes = sample_basis(layout.size(axis), counts_[axis] - 3, 1, 1);
    std::fill(slopes.weights.end() - 4, slopes.weights.end(), 0.0F);
    slope_products_[axis] = pair_up(slopes);
  }
}

std::vector<double> Spline::contract(const Plane& values, const Bands& bands) const {
  const Band& across = *bands[0];
  const Band& down = *bands[1];
  const Band& deep = *bands[2];
  const std::size_t width = round_up(layout_.size(0), max_lanes);
  // For each z, a row for each output along y.
  const std::size_t sheet = down.outputs * width;
  const Buffer<float> sheets = allocate<float>(layout_.size(2) * sheet);
  for_each_index(layout_.size(2), [&](std::size_t z) {
    std::fill_n(&sheets[z * sheet], sheet, 0.0F);
    HWY_DYNAMIC_DISPATCH(gather_rows)
    (down, values.at(layout_.row({0, 0, z}), 0), values.stride(), &sheets[z * sheet], width, width);
  });
  std::vector<float> rows(deep.outputs * sheet);
  HWY_DYNAMIC_DISPATCH(gather_rows)(deep, sheets.get(), sheet, rows.data(), sheet, sheet);

  std::vector<double> result(deep.outputs * down.outputs * across.outputs);
  for_each_index(deep.outputs * down.outputs, [&](std::size_t row) {
    for (std::size_t x = 0; x < layout_.size(0); ++x) {
      const float value = rows[row * width + x];
      double* out = &result[row * across.outputs + across.first[x]];
      for (std::size_t tap = 0; value != 0 && tap < across.width; ++tap)
        out[tap] += value * across.weights[x * across.width + tap];
    }
  });
  return result;
}

std::vector<double> Spline::project(const Plane& values) const {
  return contract(values, {&values_[0], &values_[1], &values_[2]});
}

void Spline::evaluate(std::span<const double> coefficients, Plane& out) const {
  const std::size_t width = round_up(layout_.size(0), max_lanes);
  const std::size_t sheet = counts_[1] * width;
  std::vector<float> rows(counts_[2] * sheet);
  for (std::size_t row = 0; row < counts_[2] * counts_[1]; ++row) {
    for (std::size_t x = 0; x < layout_.size(0); ++x) {
      const float* weights = &values_[0].weights[4 * x];
      rows[row * width + x] = static_cast<float>(
          std::inner_product(weights, weights + 4, &coefficients[row * counts_[0] + values_[0].first[x]], 0.0));
    }
  }
  std::vector<float> sheets(layout_.size(2) * sheet);
  HWY_DYNAMIC_DISPATCH(scatter_rows)(values_[2], sheets.data(), sheet, rows.data(), sheet, sheet);
  for_each_index(layout_.size(2), [&](std::size_t z) {
    float* first = out.at(layout_.row({0, 0, z}), 0);
    std::fill_n(first, layout_.size(1) * out.stride(), 0.0F);
    HWY_DYNAMIC_DISPATCH(scatter_rows)(values_[1], first, out.stride(), &sheets[z * sheet], width, width);
  });
}

template <class Entry>
void Spline::add_pairs(std::span<double> matrix, const Entry& entry) const {
  const auto band = [](std::size_t a, std::size_t b) { return 4 * std::min(a, b) + (std::max(a, b) - std::min(a, b)); };
  for (std::size_t i = 0; i < size(); ++i) {
    const Position at{i % counts_[0], i / counts_[0] % counts_[1], i / counts_[0] / counts_[1]};
    const auto first = [&](std::size_t axis) { return std::max<std::size_t>(at[axis], 3) - 3; };
    const auto end = [&](std::size_t axis) { return std::min(at[axis] + 4, counts_[axis]); };
    for (std::size_t z = first(2); z < end(2); ++z) {
      for (std::size_t y = first(1); y < end(1); ++y) {
        for (std::size_t x = first(0); x < end(0); ++x) {
          matrix[i * size() + (z * counts_[1] + y) * counts_[0] + x] +=
              entry(Position{band(at[0], x), band(at[1], y), band(at[2], z)});
        }
      }
    }
  }
}

void Spline::add_gram(const Plane& weights, std::optional<std::size_t> edge_axis, std::span<double> matrix) const {
  Bands bands{&products_[0], &products_[1], &products_[2]};
  if (edge_axis) bands[*edge_axis] = &slope_products_[*edge_axis];
  const std::vector<double> sums = contract(weights, bands);
  add_pairs(matrix,
            [&](const Position& at) { return sums[(at[2] * bands[1]->outputs + at[1]) * bands[0]->outputs + at[0]]; });
}

void Spline::add_roughness(std::size_t order, double factor, std::span<double> matrix) const {
  constexpr std::array factorial{1.0, 1.0, 2.0, 6.0};
  for (std::size_t code = 0; code < 64; ++code) {
    const Position orders{code % 4, code / 4 % 4, code / 16};
    if (orders[0] + orders[1] + orders[2] != order) continue;
    double scale = factor * factorial[order] * static_cast<double>(layout_.pixels());
    std::array<std::vector<double>, max_axes> means;
    for (std::size_t axis = 0; axis < max_axes; ++axis) {
      if (axis >= layout_.axes()) {
        means[axis] = {orders[axis] == 0 ? 1.0 : 0.0};
        continue;
      }
      const std::size_t intervals = counts_[axis] - 3;
      const double knots =
          static_cast<double>(layout_.size(axis)) * layout_.spacing(axis) / static_cast<double>(intervals);
      means[axis] = mean_products(intervals, orders[axis]);
      scale /= factorial[orders[axis]] * std::pow(knots, 2 * static_cast<double>(orders[axis]));
    }
    add_pairs(matrix, [&](const Position& at) { return scale * means[0][at[0]] * means[1][at[1]] * means[2][at[2]]; });
  }
}

}  // namespace sfumato
#endif
