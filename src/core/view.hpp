// Checking and reading a caller's views, a run at a time. Runs are those of `Layout(view.grid)`.
#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "core/layout.hpp"
#include "sfumato/image.hpp"

namespace sfumato {

/// Throws `InvalidArgument`, naming the view, unless it has data and 1 to `max_channels` channels.
void check_view(const std::string& name, const ImageView& view);
/// Also requires one channel and the shape of `grid`.
void check_companion(const std::string& name, const ImageView& view, const Grid& grid);

/// One channel of a view.
[[nodiscard]] ImageView channel_of(const ImageView& view, std::size_t channel);

/// Where one channel of a run lies.
struct RunAddress {
  const std::byte* first;
  /// Bytes from a pixel to the next.
  std::ptrdiff_t step;

  [[nodiscard]] const std::byte* at(std::size_t x) const { return first + static_cast<std::ptrdiff_t>(x) * step; }
};

/// `index` is the row-major index of the run's first pixel.
[[nodiscard]] RunAddress locate(const ImageView& view, std::size_t index, std::size_t channel);

/// Reads `count` samples as doubles.
void read_samples(SampleType type, RunAddress from, std::size_t count, double* values);

/// Which pixels take part in a fit: those that are finite, and nonzero in the mask and the alpha channel.
struct Selection {
  ImageView colours;
  std::optional<ImageView> mask{};
  std::optional<ImageView> alpha{};

  /// Whether it is every pixel, without looking at any.
  [[nodiscard]] bool everything() const;
  /// Writes 1 or 0 for `count` pixels of a row, at most `max_run`.
  void read(std::size_t index, std::size_t count, float* selected) const;
};

}  // namespace sfumato
