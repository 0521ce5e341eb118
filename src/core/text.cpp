#include "core/text.hpp"

#include <array>
#include <charconv>

namespace sfumato {

std::string to_text(double value) {
  std::array<char, 32> text{};
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), value).ptr};
}

std::string to_text(const Grid& grid) {
  std::string text;
  for (const std::size_t size : grid.shape()) text += (text.empty() ? "(" : ", ") + std::to_string(size);
  return text + ")";
}

}  // namespace sfumato
