// Takes a fitted field off an image, at full resolution.
#pragma once

#include <cstddef>

#include "sfumato/field.hpp"
#include "sfumato/image.hpp"

namespace sfumato {

struct Rendered {
  Image image;
  /// Samples that were set to an end of their type's range.
  std::size_t clipped = 0;
};

/// Corrects the first `colours` channels and copies the rest.
[[nodiscard]] Rendered remove_field(const ImageView& image, std::size_t colours, const Field& field);

}  // namespace sfumato
