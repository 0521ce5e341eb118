#include "continuous/coarsening.hpp"

#include "core/parallel.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "continuous/coarsening.cpp"
#include <hwy/foreach_target.h>

#include "core/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace sfumato::HWY_NAMESPACE {

using Interpolation = Coarsening::Interpolation;

// The fine pixels 2j - 1, 2j and 2j + 1 of a run of coarse pixels j. `Along` says that the halved axis is the
// contiguous one, where they interleave; otherwise they are three rows. `Value` is float or const float.
template <bool Along, class Value>
class Halves {
 public:
  // Pixels from `size` on along the axis read as zero and aren't written; along axis 0 they are padding.
  template <class FinePlane>
  Halves(FinePlane& fine, const Run& run, std::size_t axis, std::size_t size) {
    Position position = run.position;
    const std::size_t index = position[axis] *= 2;
    const std::size_t row = fine.layout().row(position);
    const std::size_t step = fine.layout().row_step(axis);
    even_ = Along || index < size ? fine.at(row, position[0]) : nullptr;
    if (!Along && index + 1 < size) odd_ = fine.at(row + step, position[0]);
    if (!Along && index > 0) previous_ = fine.at(row - step, position[0]);
  }

  HWY_INLINE void read(std::size_t i, Vector& even, Vector& odd) const {
    if constexpr (Along) {
      hn::LoadInterleaved2(floats, even_ + 2 * i, even, odd);
    } else {
      even = read_row(even_, i);
      odd = read_row(odd_, i);
    }
  }

  HWY_INLINE Vector read_previous(std::size_t i) const {
    if constexpr (!Along) return read_row(previous_, i);
    Vector previous;
    Vector even;
    hn::LoadInterleaved2(floats, even_ + 2 * i - 1, previous, even);
    return previous;
  }

  HWY_INLINE void write(std::size_t i, Vector even, Vector odd) const {
    if constexpr (Along) {
      hn::StoreInterleaved2(even, odd, floats, even_ + 2 * i);
    } else {
      store(even, even_ + i);
      if (odd_ != nullptr) store(odd, odd_ + i);
    }
  }

 private:
  static HWY_INLINE Vector read_row(const float* row, std::size_t i) { return row != nullptr ? load(row + i) : zero(); }

  Value* even_ = nullptr;
  Value* odd_ = nullptr;
  Value* previous_ = nullptr;
};

template <bool Along>
void eliminate_along(const Chunk& chunk, const ScreenedLaplacian& fine, Interpolation& interpolation,
                     Plane& coarse_edges) {
  const std::size_t axis = interpolation.axis;
  const std::size_t size = fine.weights.layout().size(axis);
  for (const Run run : chunk) {
    const Halves<Along, const float> weights(fine.weights, run, axis, size);
    const Halves<Along, const float> edges(fine.edges[axis], run, axis, size - 1);
    float* lower = interpolation.lower.at(run);
    float* upper = interpolation.upper.at(run);
    float* out = coarse_edges.at(run);
    for (std::size_t i = 0; i < run.padded; i += lanes) {
      Vector kept;
      Vector weight;
      Vector below;
      Vector above;
      weights.read(i, kept, weight);
      edges.read(i, below, above);
      const Vector inverse = divide_or_zero(splat(1), weight + below + above);
      store(below * inverse, lower + i);
      store(above * inverse, upper + i);
      store(below * (above * inverse), out + i);
    }
  }
}

template <bool Along>
void restrict_along(const Chunk& chunk, const Interpolation& interpolation, const Plane& fine, Plane& coarse) {
  const std::size_t axis = interpolation.axis;
  for (const Run run : chunk) {
    const Halves<Along, const float> values(fine, run, axis, fine.layout().size(axis));
    const float* lower = interpolation.lower.at(run);
    const float* previous_upper = interpolation.upper.before(run, axis, zero_run.data());
    float* out = coarse.at(run);
    for (std::size_t i = 0; i < run.padded; i += lanes) {
      Vector even;
      Vector odd;
      values.read(i, even, odd);
      const Vector sum = hn::MulAdd(load(lower + i), odd, even);
      store(hn::MulAdd(load(previous_upper + i), values.read_previous(i), sum), out + i);
    }
  }
}

template <bool Along>
void prolong_along(const Chunk& chunk, const Interpolation& interpolation, const Plane& coarse, Plane& fine, bool add) {
  const std::size_t axis = interpolation.axis;
  for (const Run run : chunk) {
    const Halves<Along, float> values(fine, run, axis, fine.layout().size(axis));
    const float* lower = interpolation.lower.at(run);
    const float* upper = interpolation.upper.at(run);
    const float* here = coarse.at(run);
    const float* next = coarse.after(run, axis, here);
    for (std::size_t i = 0; i < run.padded; i += lanes) {
      Vector even = zero();
      Vector odd = zero();
      if (add) values.read(i, even, odd);
      const Vector value = load(here + i);
      values.write(i, even + value,
                   hn::MulAdd(load(lower + i), value, hn::MulAdd(load(upper + i), load(next + i), odd)));
    }
  }
}

void eliminate_chunk(const Chunk& chunk, const ScreenedLaplacian& fine, Interpolation& interpolation, Plane& edges) {
  (interpolation.axis == 0 ? eliminate_along<true> : eliminate_along<false>)(chunk, fine, interpolation, edges);
}

void restrict_chunk(const Chunk& chunk, const Interpolation& interpolation, const Plane& fine, Plane& coarse) {
  (interpolation.axis == 0 ? restrict_along<true> : restrict_along<false>)(chunk, interpolation, fine, coarse);
}

void prolong_chunk(const Chunk& chunk, const Interpolation& interpolation, const Plane& coarse, Plane& fine, bool add) {
  (interpolation.axis == 0 ? prolong_along<true> : prolong_along<false>)(chunk, interpolation, coarse, fine, add);
}

}  // namespace sfumato::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sfumato {

HWY_EXPORT(eliminate_chunk);
HWY_EXPORT(restrict_chunk);
HWY_EXPORT(prolong_chunk);

Coarsening::Coarsening(const Layout& fine, std::size_t axis)
    : interpolation_{axis, Plane(fine.halved(axis)), Plane(fine.halved(axis))},
      weights_(fine.halved(axis)),
      edges_(make_edge_planes(fine.halved(axis))) {}

void Coarsening::update(const ScreenedLaplacian& fine) {
  for_each_chunk(layout(), [&](const Chunk& chunk) {
    HWY_DYNAMIC_DISPATCH(eliminate_chunk)(chunk, fine, interpolation_, edges_[interpolation_.axis]);
  });
  for_each_chunk(layout(), [&](const Chunk& chunk) {
    HWY_DYNAMIC_DISPATCH(restrict_chunk)(chunk, interpolation_, fine.weights, weights_);
    for (std::size_t axis = 0; axis < layout().axes(); ++axis) {
      if (axis == interpolation_.axis) continue;
      HWY_DYNAMIC_DISPATCH(restrict_chunk)(chunk, interpolation_, fine.edges[axis], edges_[axis]);
    }
  });
}

void Coarsening::restrict_to(const Plane& fine, Plane& coarse) const {
  for_each_chunk(layout(), [&](const Chunk& chunk) {
    HWY_DYNAMIC_DISPATCH(restrict_chunk)(chunk, interpolation_, fine, coarse);
  });
}

void Coarsening::prolong(const Plane& coarse, Plane& fine, bool add) const {
  for_each_chunk(layout(), [&](const Chunk& chunk) {
    HWY_DYNAMIC_DISPATCH(prolong_chunk)(chunk, interpolation_, coarse, fine, add);
  });
}

}  // namespace sfumato
#endif
