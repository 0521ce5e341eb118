#include "tiff_layout.hpp"

#include <fmt/core.h>
#include <tiffio.h>

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>

#include "failure.hpp"

namespace sfumato::cli {
namespace {

// libtiff's handlers belong to the whole process, and libvips needs its own back.
class Silence {
 public:
  Silence() = default;
  ~Silence() {
    TIFFSetErrorHandler(error_);
    TIFFSetWarningHandler(warning_);
  }
  Silence(const Silence&) = delete;
  Silence& operator=(const Silence&) = delete;

 private:
  TIFFErrorHandler error_ = TIFFSetErrorHandler(nullptr);
  TIFFErrorHandler warning_ = TIFFSetWarningHandler(nullptr);
};

template <class Value>
Value field(TIFF* tiff, std::uint32_t tag) {
  Value value{};
  TIFFGetFieldDefaulted(tiff, tag, &value);
  return value;
}

// What follows `key` in `text`, up to the first of `ends`. Empty if there is no such key.
std::string_view text_after(std::string_view text, std::string_view key, std::string_view ends) {
  const std::size_t start = text.find(key);
  if (start == std::string_view::npos) return {};
  text.remove_prefix(start + key.size());
  return text.substr(0, text.find_first_of(ends));
}

// The size that follows `key`, quoted or not; 1 if there is none.
std::uint64_t size_after(std::string_view text, std::string_view key) {
  std::string_view digits = text_after(text, key, "\n,");
  digits.remove_prefix(std::min(digits.find_first_not_of("\"' "), digits.size()));
  std::uint64_t size = 1;
  std::from_chars(digits.data(), digits.data() + digits.size(), size);
  return size;
}

// Whether the description says that the pages are the slices of one volume. Nothing if it doesn't speak of pages.
std::optional<bool> describes_volume(std::string_view text, std::uint64_t pages, int long_axes) {
  if (text.starts_with("ImageJ=")) {
    return size_after(text, "\nimages=") == pages &&
           (pages == 1 || size_after(text, "\nchannels=") * size_after(text, "\nframes=") == 1);
  }
  if (text.find("openmicroscopy.org/Schemas/OME") != std::string_view::npos) {
    return pages == 1 || size_after(text, " SizeZ=") == pages;
  }
  // tifffile's own note: {"shape": [2, 5, 480, 640], "axes": "CZYX"}.
  if (text.starts_with("{") && text.find("\"shape\": [") != std::string_view::npos) {
    std::string_view shape = text_after(text, "\"shape\": [", "]");
    while (!shape.empty()) {
      if (size_after(shape, "") > 1) --long_axes;
      shape.remove_prefix(std::min(shape.find(','), shape.size() - 1) + 1);
    }
    const std::string_view axes = text_after(text, "\"axes\": \"", "\"");
    return long_axes >= 0 && (pages == 1 || (!axes.starts_with("CY") && !axes.starts_with("TY")));
  }
  return {};
}

bool last_sample_is_alpha(TIFF* tiff, const std::string& path) {
  std::uint16_t count = 0;
  std::uint16_t* kinds = nullptr;
  TIFFGetFieldDefaulted(tiff, TIFFTAG_EXTRASAMPLES, &count, &kinds);
  const std::span extras(kinds, count);
  // Many writers leave the fourth sample of RGBA unspecified, and libvips calls every extra sample alpha.
  if (count == 1) {
    return extras[0] != EXTRASAMPLE_UNSPECIFIED || field<std::uint16_t>(tiff, TIFFTAG_PHOTOMETRIC) == PHOTOMETRIC_RGB;
  }
  const auto plain = std::count(extras.begin(), extras.end(), EXTRASAMPLE_UNSPECIFIED);
  if (plain != 0 && plain != count) throw FileError(path, "TIFF with both alpha and extra channels isn't supported");
  return false;
}

}  // namespace

TiffLayout read_tiff_layout(const std::string& path) {
  const Silence silence;
  const std::unique_ptr<TIFF, void (*)(TIFF*)> file(TIFFOpen(path.c_str(), "rm"), TIFFClose);
  TIFF* tiff = file.get();
  if (tiff == nullptr) throw FileError(path, "truncated or damaged TIFF file");

  const auto bits = field<std::uint16_t>(tiff, TIFFTAG_BITSPERSAMPLE);
  const bool floats = field<std::uint16_t>(tiff, TIFFTAG_SAMPLEFORMAT) == SAMPLEFORMAT_IEEEFP;
  if (bits > 32 || (floats && bits != 32)) {
    throw FileError(path, fmt::format("TIFF with {}-bit samples isn't supported; save it as 32-bit float", bits));
  }
  const bool alpha = last_sample_is_alpha(tiff, path);
  const char* text = field<const char*>(tiff, TIFFTAG_IMAGEDESCRIPTION);
  const std::string description = text != nullptr ? text : "";
  const int page_axes = static_cast<int>(field<std::uint32_t>(tiff, TIFFTAG_IMAGEWIDTH) > 1) +
                        static_cast<int>(field<std::uint32_t>(tiff, TIFFTAG_IMAGELENGTH) > 1) +
                        static_cast<int>(field<std::uint16_t>(tiff, TIFFTAG_SAMPLESPERPIXEL) > 1);

  std::uint64_t pages = 1;
  for (; TIFFLastDirectory(tiff) == 0; ++pages) {
    if (TIFFReadDirectory(tiff) == 0) {
      throw FileError(path, fmt::format("truncated or damaged TIFF file: page {} is missing", pages + 1));
    }
  }
  const auto volume = describes_volume(description, pages, page_axes + (pages > 1 ? 1 : 0));
  if (volume == false) {
    throw FileError(path, "is a hyperstack or series, not one volume; save each channel and time point on its own");
  }
  return {.alpha = alpha, .description_is_structural = volume.has_value()};
}

}  // namespace sfumato::cli
