// What the pages of a file are.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace sfumato::cli {

struct Axis {
  /// The file doesn't say what the axis is.
  static constexpr char unnamed = '?';
  /// The file says something that the program can't follow, so only the user can name the axis.
  static constexpr char unclear = '!';

  /// 't' for frames, 'z' for slices, 'c' for channels, or one of the above.
  char letter = unnamed;
  std::size_t size = 1;
};

/// Slowest first. The sizes multiply to the number of pages.
using Axes = std::vector<Axis>;

[[nodiscard]] inline std::string letters_of(const Axes& axes) {
  std::string letters;
  for (const Axis& axis : axes) letters += axis.letter;
  return letters;
}

/// 1 if no axis has this letter.
[[nodiscard]] inline std::size_t size_along(const Axes& axes, char letter) {
  std::size_t size = 1;
  for (const Axis& axis : axes) size *= axis.letter == letter ? axis.size : 1;
  return size;
}

[[nodiscard]] inline Axes longer_than_one(Axes axes) {
  std::erase_if(axes, [](const Axis& axis) { return axis.size == 1; });
  return axes;
}

}  // namespace sfumato::cli
