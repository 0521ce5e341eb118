// The vector type of the kernels. Highway includes this once for each instruction set, after foreach_target.h.
#if defined(SFUMATO_CORE_SIMD_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SFUMATO_CORE_SIMD_INL
#undef SFUMATO_CORE_SIMD_INL
#else
#define SFUMATO_CORE_SIMD_INL
#endif

#include <hwy/highway.h>

#include <cstddef>

#include "core/layout.hpp"

HWY_BEFORE_NAMESPACE();
namespace sfumato::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::CappedTag<float, max_lanes>;
using Vector = hn::Vec<Floats>;
inline constexpr Floats floats;
inline constexpr std::size_t lanes = hn::MaxLanes(floats);

HWY_INLINE Vector load(const float* from) {
  return hn::LoadU(floats, from);
}

HWY_INLINE void store(Vector value, float* to) {
  hn::StoreU(value, floats, to);
}

HWY_INLINE Vector splat(float value) {
  return hn::Set(floats, value);
}

HWY_INLINE Vector zero() {
  return hn::Zero(floats);
}

HWY_INLINE double total(Vector value) {
  return hn::GetLane(hn::SumOfLanes(floats, value));
}

/// Zero where the denominator is, as it is in padding.
HWY_INLINE Vector divide_or_zero(Vector numerator, Vector denominator) {
  return hn::IfThenElseZero(denominator > zero(), numerator / denominator);
}

/// Of the vector at `x`, the lanes before `end`; zero in the rest.
HWY_INLINE Vector keep_before(std::size_t end, std::size_t x, Vector value) {
  if (HWY_LIKELY(x + lanes <= end)) return value;
  return hn::IfThenElseZero(hn::FirstN(floats, end > x ? end - x : 0), value);
}

}  // namespace sfumato::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
