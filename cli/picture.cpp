#include "picture.hpp"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>

#include "failure.hpp"
#include "nifti_file.hpp"
#include "samples.hpp"
#include "sfumato/error.hpp"
#include "vips_file.hpp"

namespace sfumato::cli {
namespace {

template <class Sample>
void mark_nonzero(const Picture& picture, bool lossy, std::uint8_t* marks) {
  const std::size_t channels = picture.pixels.channels();
  const std::size_t colours = channels - (picture.alpha ? 1 : 0);
  const std::size_t pixels = picture.pixels.grid().pixels();
  const auto* samples = static_cast<const Sample*>(picture.pixels.data());
  const auto strength = [&](std::size_t pixel) {
    const std::span values(samples + pixel * channels, channels);
    double largest = 0;
    for (const Sample value : values.first(colours)) largest = std::max(largest, std::abs(static_cast<double>(value)));
    return picture.alpha && values.back() == 0 ? 0.0 : largest;
  };
  // Lossy compression leaves faint ripples in the black around every edge.
  double threshold = 0;
  for (std::size_t pixel = 0; lossy && pixel < pixels; ++pixel) threshold = std::max(threshold, strength(pixel) / 2);
  for (std::size_t pixel = 0; pixel < pixels; ++pixel) marks[pixel] = strength(pixel) > threshold ? 1 : 0;
}

}  // namespace

Picture read_picture(const std::string& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0 || access(path.c_str(), R_OK) != 0) {
    throw FileError(path, "can't read: " + system_reason());
  }
  if (S_ISDIR(status.st_mode)) throw FileError(path, "is a folder; name the files in it");
  if (!S_ISREG(status.st_mode)) throw FileError(path, "is not a regular file");
  if (status.st_size == 0) throw FileError(path, "is empty");
  try {
    if (auto picture = read_nifti(path)) return *picture;
    if (auto picture = read_with_vips(path)) return *picture;
  } catch (const InvalidArgument& error) {
    throw FileError(path, error.what());
  }
  throw FileError(path, "unsupported format or damaged header; PNG, JPEG, TIFF, WebP, HEIC and NIfTI are read");
}

void write_picture(const Picture& picture, Format format, const OutputFile& file) {
  if (is_nifti(format)) {
    write_nifti(picture, format == Format::nifti_gz, file);
  } else {
    write_with_vips(picture, format, file);
  }
}

ImageView library_view(const Picture& picture) {
  return picture.nifti ? with_axes_reversed(picture.pixels.view()) : picture.pixels.view();
}

ImageView library_view(const Picture& other, const std::string& path, const Picture& picture) {
  const Extent extent = picture.layout().extent;
  if (other.layout().extent != extent) {
    throw FileError(
        path, fmt::format("has {} pixels, but the image has {}", describe(other.layout().extent), describe(extent)));
  }
  if (other.nifti && picture.nifti && !same_place(*other.nifti, *picture.nifti, extent)) {
    throw FileError(path, "has another position or orientation than the image; resample it, or copy the header");
  }
  const ImageView view =
      packed_view(other.pixels.data(), other.pixels.type(), picture.pixels.grid(), other.pixels.channels());
  return picture.nifti ? with_axes_reversed(view) : view;
}

Picture with_pixels(const Picture& picture, const Image& image) {
  Picture changed = picture;
  changed.pixels = picture.nifti ? packed_copy(with_axes_reversed(image.view())) : image;
  return changed;
}

Picture map_over(const Picture& picture, const Image& image) {
  Picture map = with_pixels(picture, image);
  map.alpha = false;
  if (map.nifti) map.nifti = geometry_of(*map.nifti);
  if (map.metadata) map.metadata = geometry_of(*map.metadata);
  return map;
}

Picture read_mask(const std::string& path) {
  Picture mask = read_picture(path);
  const bool lossy = mask.format == Format::jpeg || mask.format == Format::webp || mask.format == Format::heic;
  Image marks(SampleType::uint8, mask.pixels.grid());
  visit_type(mask.pixels.type(), [&]<class Sample>(Sample) {
    mark_nonzero<Sample>(mask, lossy, static_cast<std::uint8_t*>(marks.data()));
  });
  mask.pixels = marks;
  mask.alpha = false;
  return mask;
}

}  // namespace sfumato::cli
