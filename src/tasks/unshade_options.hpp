// Presets: each is a set of values for the stages of `unshade`, not a code path.
#pragma once

#include <cstddef>
#include <optional>

#include "sfumato/unshade.hpp"

namespace sfumato {

struct UnshadeSettings {
  /// With every option set, except that only one of `scale` and `gamma` is.
  UnshadeOptions options;
  ShadingModel model = ShadingModel::multiplicative;
  /// The multiplicative model is fitted on an image reduced to this many pixels.
  std::size_t fit_pixels = 0;
  /// The shading starts as a blur over this share of the image's longest side. If unset, it starts flat.
  std::optional<double> start_blur;
};

/// Fills in what the caller left unset, from the preset and the image.
[[nodiscard]] UnshadeSettings resolve(const UnshadeOptions& given, const ImageView& image);

}  // namespace sfumato
