// One picture of a whole run: input, shading and result above, palette and energy curve below.
#pragma once

#include "picture.hpp"
#include "sfumato/unshade.hpp"

namespace sfumato::cli {

/// 8-bit RGB. The three pictures have one extent, and `shading` is float32.
[[nodiscard]] Picture draw_figure(const Picture& input, const Picture& shading, const Picture& output,
                                  const UnshadeResult& result);

}  // namespace sfumato::cli
