// Values in words, for error messages.
#pragma once

#include <string>

#include "sfumato/image.hpp"

namespace sfumato {

/// The shortest form that reads back as the same number.
[[nodiscard]] std::string to_text(double value);
/// "(480, 640)".
[[nodiscard]] std::string to_text(const Grid& grid);

}  // namespace sfumato
