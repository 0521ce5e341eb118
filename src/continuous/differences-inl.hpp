// The gradient by forward differences, zero past the last pixel, and the divergence, its exact negative adjoint.
// Highway includes this once for each instruction set.
#if defined(SFUMATO_CONTINUOUS_DIFFERENCES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SFUMATO_CONTINUOUS_DIFFERENCES_INL
#undef SFUMATO_CONTINUOUS_DIFFERENCES_INL
#else
#define SFUMATO_CONTINUOUS_DIFFERENCES_INL
#endif

#include <cstddef>
#include <type_traits>

#include "core/plane.hpp"
#include "core/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace sfumato::HWY_NAMESPACE {

/// Calls `kernel` with the number of axes as a compile-time constant.
template <class Kernel>
HWY_INLINE auto with_axes(const Layout& layout, Kernel kernel) {
  if (layout.axes() == 1) return kernel(std::integral_constant<std::size_t, 1>());
  if (layout.axes() == 2) return kernel(std::integral_constant<std::size_t, 2>());
  return kernel(std::integral_constant<std::size_t, 3>());
}

/// 1 / spacing, in units of the finest spacing, so that kernels see numbers near 1 whatever the caller's units.
template <std::size_t Axes>
struct AxisScales {
  explicit AxisScales(const Layout& layout) {
    for (std::size_t axis = 0; axis < Axes; ++axis) {
      of[axis] = static_cast<float>(layout.finest_spacing() / layout.spacing(axis));
    }
  }

  float of[Axes];
};

/// The gradient along a run, per finest spacing.
template <std::size_t Axes>
class Gradient {
 public:
  Gradient(const Plane& field, const Run& run, const AxisScales<Axes>& scales)
      : scales_(scales), here_(field.at(run)), edges_(field.layout().size(0) - 1 - run.position[0]) {
    for (std::size_t axis = 0; axis < Axes; ++axis) next_[axis] = field.after(run, axis, here_);
  }

  HWY_INLINE Vector along(std::size_t axis, std::size_t i) const {
    const Vector slope = (load(next_[axis] + i) - load(here_ + i)) * splat(scales_.of[axis]);
    return axis == 0 ? keep_before(edges_, i, slope) : slope;
  }

  HWY_INLINE Vector squared_length(std::size_t i) const {
    Vector sum = zero();
    for (std::size_t axis = 0; axis < Axes; ++axis) sum = hn::MulAdd(along(axis, i), along(axis, i), sum);
    return sum;
  }

 private:
  AxisScales<Axes> scales_;
  const float* here_;
  const float* next_[Axes];
  std::size_t edges_;
};

/// The divergence along a run, per finest spacing, of a vector field that is zero past the last pixel.
template <std::size_t Axes>
class Divergence {
 public:
  Divergence(const EdgePlanes& flux, const Run& run, const AxisScales<Axes>& scales) : scales_(scales) {
    for (std::size_t axis = 0; axis < Axes; ++axis) {
      here_[axis] = flux[axis].at(run);
      previous_[axis] = flux[axis].before(run, axis, zero_run.data());
    }
  }

  HWY_INLINE Vector at(std::size_t i) const {
    Vector sum = zero();
    for (std::size_t axis = 0; axis < Axes; ++axis) {
      sum = hn::MulAdd(load(here_[axis] + i) - load(previous_[axis] + i), splat(scales_.of[axis]), sum);
    }
    return sum;
  }

 private:
  AxisScales<Axes> scales_;
  const float* here_[Axes];
  const float* previous_[Axes];
};

}  // namespace sfumato::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
