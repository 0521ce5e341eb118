// The paper's "Dual TV improve" as published, for comparison: projected gradient on the dual, with the shading and the
// means solved exactly at each step, equations (31) to (39). It has the same SIMD and threads as the library.
#pragma once

#include "continuous/data_term.hpp"
#include "core/plane.hpp"

namespace sfumato::bench {

/// `step` is in units of the classical limit 1 / (8 max lambda). Starts from `dual`, and returns the shading.
[[nodiscard]] Plane projected_gradient(const DataTerm& data, double stiffness, const Plane& shading, EdgePlanes& dual,
                                       double step, int iterations);

}  // namespace sfumato::bench
