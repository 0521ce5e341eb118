// Options by name, for building flags, keywords and reports. Each task overloads `set_option` and `get_option`.
#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

namespace sfumato {

/// `std::monostate` means unset. A choice is its name.
using OptionValue = std::variant<std::monostate, bool, std::int64_t, double, std::string>;

enum class OptionType { boolean, integer, real, choice };

struct OptionInfo {
  /// As in C++ and Python: "min_variance".
  std::string name;
  std::string help;
  OptionType type = OptionType::real;
  /// The values in words: "from 1 to 1024", "one of quadratic, tv".
  std::string allowed;
  /// For `OptionType::choice`.
  std::vector<std::string> choices;
};

}  // namespace sfumato
