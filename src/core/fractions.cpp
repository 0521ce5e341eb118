#include "core/fractions.hpp"

#include <algorithm>
#include <array>

#include "core/parallel.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/fractions.cpp"
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>

#include "core/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace sfumato::HWY_NAMESPACE {

HWY_INLINE Vector widen(const std::uint16_t* from) {
  const auto narrow = hn::LoadU(hn::Rebind<std::uint16_t, Floats>(), from);
  return hn::ConvertTo(floats, hn::PromoteTo(hn::RebindToSigned<Floats>(), narrow));
}

// The columns of a row are too short for the processor to fetch ahead by itself.
HWY_INLINE Vector widen_ahead(const std::uint16_t* from, std::size_t ahead) {
  hwy::Prefetch(from + ahead);
  return widen(from);
}

void widen_run(const std::uint16_t* from, std::size_t count, float* out) {
  for (std::size_t x = 0; x < count; x += lanes) store(widen(from + x) * splat(1 / Fractions::one), out + x);
}

// Several columns at a time, so that their sums don't wait on each other.
template <std::size_t Columns>
HWY_INLINE void project_columns(const Fractions& fractions, const Run& run, const float* values, std::size_t first,
                                double* sums) {
  const std::size_t ahead = fractions.to_next_row(run);
  const std::uint16_t* columns[Columns];
  Vector sum[Columns];
  for (std::size_t k = 0; k < Columns; ++k) {
    columns[k] = fractions.at(run, first + k);
    sum[k] = zero();
  }
  for (std::size_t x = 0; x < run.padded; x += lanes) {
    const Vector value = load(values + x);
    for (std::size_t k = 0; k < Columns; ++k) sum[k] = hn::MulAdd(widen_ahead(columns[k] + x, ahead), value, sum[k]);
  }
  for (std::size_t k = 0; k < Columns; ++k) sums[first + k] += total(sum[k]) * (1.0 / Fractions::one);
}

void project_run(const Fractions& fractions, const Run& run, const float* values, double* sums) {
  std::size_t k = 0;
  for (; k + 5 <= fractions.columns(); k += 5) project_columns<5>(fractions, run, values, k, sums);
  for (; k + 2 <= fractions.columns(); k += 2) project_columns<2>(fractions, run, values, k, sums);
  if (k < fractions.columns()) project_columns<1>(fractions, run, values, k, sums);
}

template <std::size_t Columns>
HWY_INLINE void spread_columns(const Fractions& fractions, const Run& run, const float* amounts, std::size_t first,
                               float* values) {
  const std::size_t ahead = fractions.to_next_row(run);
  const std::uint16_t* columns[Columns];
  Vector amount[Columns];
  for (std::size_t k = 0; k < Columns; ++k) {
    columns[k] = fractions.at(run, first + k);
    amount[k] = splat(amounts[first + k] / Fractions::one);
  }
  const std::size_t padded = run.padded;
  for (std::size_t x = 0; x < padded; x += lanes) {
    Vector value = load(values + x);
    for (std::size_t k = 0; k < Columns; ++k) value = hn::MulAdd(widen_ahead(columns[k] + x, ahead), amount[k], value);
    store(value, values + x);
  }
}

void spread_run(const Fractions& fractions, const Run& run, const float* amounts, float* values) {
  std::size_t k = 0;
  for (; k + 5 <= fractions.columns(); k += 5) spread_columns<5>(fractions, run, amounts, k, values);
  for (; k + 2 <= fractions.columns(); k += 2) spread_columns<2>(fractions, run, amounts, k, values);
  if (k < fractions.columns()) spread_columns<1>(fractions, run, amounts, k, values);
}

}  // namespace sfumato::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sfumato {

HWY_EXPORT(widen_run);
HWY_EXPORT(project_run);
HWY_EXPORT(spread_run);

void Fractions::copy_column(const Run& run, std::size_t column, float* out) const {
  HWY_DYNAMIC_DISPATCH(widen_run)(at(run, column), run.padded, out);
}

void Fractions::copy_column(std::size_t column, Plane& out) const {
  for_each_chunk(out.layout(), [&](const Chunk& chunk) {
    for (const Run run : chunk) copy_column(run, column, out.at(run));
  });
}

void Fractions::project(const Run& run, const float* values, std::span<double> sums) const {
  HWY_DYNAMIC_DISPATCH(project_run)(*this, run, values, sums.data());
}

void Fractions::project(const Chunk& chunk, const Plane& values, std::span<double> sums) const {
  for (const Run run : chunk) project(run, values.at(run), sums);
}

void Fractions::spread(const Run& run, std::span<const float> amounts, float* values) const {
  HWY_DYNAMIC_DISPATCH(spread_run)(*this, run, amounts.data(), values);
}

void Fractions::spread(const Chunk& chunk, std::span<const float> amounts, Plane& values) const {
  for (const Run run : chunk) spread(run, amounts, values.at(run));
}

}  // namespace sfumato
#endif
