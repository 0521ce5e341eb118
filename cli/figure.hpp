// One picture of a whole run: input, shading and result above, palette and energy curve below.
#pragma once

#include <cstddef>

#include "picture.hpp"
#include "sfumato/unshade.hpp"

namespace sfumato::cli {

/// 8-bit RGB. The three pictures have one frame of one extent, and `shading` is float32.
[[nodiscard]] Picture draw_figure(const Picture& input, const Picture& shading, const Picture& output,
                                  const FieldFit& fit, std::size_t clipped);

}  // namespace sfumato::cli
