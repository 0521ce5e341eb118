#pragma once

#include <string_view>

namespace sfumato {

/// "major.minor.patch".
[[nodiscard]] std::string_view version();

}  // namespace sfumato
