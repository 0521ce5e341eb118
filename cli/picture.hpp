// Pictures and volumes as files hold them.
#pragma once

#include <memory>
#include <string>

#include "format.hpp"
#include "output_file.hpp"
#include "sfumato/image.hpp"

namespace sfumato::cli {

struct NiftiHeader;
struct VipsMetadata;

struct Picture {
  /// Upright, with axes (rows, columns) or (pages, rows, columns). For NIfTI these are (y, x) or (z, y, x).
  Image pixels;
  /// Whether the last channel is alpha.
  bool alpha = false;
  /// Of the file that it was read from.
  Format format = Format::png;
  /// What the file holds besides pixels. At most one is set.
  std::shared_ptr<const NiftiHeader> nifti{};
  std::shared_ptr<const VipsMetadata> metadata{};

  [[nodiscard]] Layout layout() const { return {extent_of(pixels.grid()), pixels.type(), pixels.channels(), alpha}; }
};

/// Goes by the file's content, not its name. Throws `FileError`.
[[nodiscard]] Picture read_picture(const std::string& path);

/// `check_holds` must have passed. Throws `FileError`.
void write_picture(const Picture& picture, Format format, const OutputFile& file);

/// The pixels of `picture` with the axes that Python's readers give them: (x, y, z) for NIfTI.
[[nodiscard]] ImageView library_view(const Picture& picture);

/// `other`, read from `path`, on the grid of `library_view(picture)`. Throws `FileError` unless they cover the same
/// pixels.
[[nodiscard]] ImageView library_view(const Picture& other, const std::string& path, const Picture& picture);

/// A corrected `picture`: `image`, which has the axes of its `library_view`, with all its metadata.
[[nodiscard]] Picture with_pixels(const Picture& picture, const Image& image);

/// Something measured on `picture`, such as its shading: as `with_pixels`, but only the geometry is kept.
[[nodiscard]] Picture map_over(const Picture& picture, const Image& image);

/// One 8-bit channel, which is 1 where any colour is nonzero and the pixel isn't transparent.
[[nodiscard]] Picture read_mask(const std::string& path);

}  // namespace sfumato::cli
