// What libvips doesn't tell about a TIFF file: what its pages and extra samples mean, and whether all pages are there.
#pragma once

#include <string>

namespace sfumato::cli {

struct TiffLayout {
  /// Whether the last sample of a pixel is alpha.
  bool alpha = false;
  /// Whether the description tells readers where the pages lie in this very file, as those of ImageJ and OME do.
  bool description_is_structural = false;
};

/// Throws `FileError` unless the pages are one picture or one volume, with samples that libvips reads.
[[nodiscard]] TiffLayout read_tiff_layout(const std::string& path);

}  // namespace sfumato::cli
