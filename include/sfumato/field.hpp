// A fitted shading, kept at the resolution of the fit.
#pragma once

#include "sfumato/image.hpp"

namespace sfumato {

enum class ShadingModel {
  multiplicative,  ///< input = result * shading, in linear light.
  additive,        ///< input = result + shading, on the values as given.
};

/// How stored values relate to light.
enum class Transfer { linear, srgb };

struct Field {
  /// float32, one channel, over the same extent as the image. The logarithm of the shading under the multiplicative
  /// model; the shading in the image's units under the additive one.
  Image values;
  ShadingModel model = ShadingModel::multiplicative;
  Transfer transfer = Transfer::linear;
};

/// The shading at every pixel of `grid`: float32, one channel. `threads` is 0 for all cores.
[[nodiscard]] Image render_shading(const Field& field, const Grid& grid, int threads = 0);

}  // namespace sfumato
