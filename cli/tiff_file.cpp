#include "tiff_file.hpp"

#include <fmt/core.h>
#include <tiffio.h>

#include <algorithm>
#include <cstdint>
#include <memory>
#include <span>
#include <type_traits>
#include <vector>

#include "failure.hpp"

namespace sfumato::cli {
namespace {

constexpr std::size_t strip_rows = 128;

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

using TiffHandle = std::unique_ptr<TIFF, void (*)(TIFF*)>;

double resolution(TIFF* tiff, std::uint32_t tag) {
  const auto value = field<float>(tiff, tag);
  return value > 0 ? value : 1;
}

std::string bytes_of(TIFF* tiff, std::uint32_t tag) {
  std::uint32_t count = 0;
  const char* bytes = nullptr;
  return TIFFGetField(tiff, tag, &count, &bytes) != 0 ? std::string(bytes, count) : std::string();
}

void read_extra_samples(TIFF* tiff, const std::string& path, TiffLayout& layout) {
  std::uint16_t count = 0;
  std::uint16_t* kinds = nullptr;
  TIFFGetFieldDefaulted(tiff, TIFFTAG_EXTRASAMPLES, &count, &kinds);
  const std::span extras(kinds, count);
  const auto plain = std::count(extras.begin(), extras.end(), EXTRASAMPLE_UNSPECIFIED);
  if (plain != 0 && plain != count) throw FileError(path, "TIFF with both alpha and extra channels isn't supported");
  // Many writers leave the fourth sample of RGBA unspecified, and libvips calls every extra sample alpha.
  if (count != 1) return;
  layout.alpha = plain == 0 || field<std::uint16_t>(tiff, TIFFTAG_PHOTOMETRIC) == PHOTOMETRIC_RGB;
  layout.alpha_presumed = layout.alpha && plain != 0;
  layout.premultiplied = extras[0] == EXTRASAMPLE_ASSOCALPHA;
}

void set_samples(TIFF* tiff, const Picture& picture) {
  const int channels = static_cast<int>(picture.pixels.channels());
  TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, channels);
  visit_type(picture.pixels.type(), [&]<class Sample>(Sample) {
    const int integer_format = std::is_signed_v<Sample> ? SAMPLEFORMAT_INT : SAMPLEFORMAT_UINT;
    TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, static_cast<int>(8 * sizeof(Sample)));
    TIFFSetField(tiff, TIFFTAG_SAMPLEFORMAT, std::is_integral_v<Sample> ? integer_format : SAMPLEFORMAT_IEEEFP);
  });
  const bool rgb = channels >= 3 && !picture.metadata.grey;
  TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, rgb ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK);
  TIFFSetField(tiff, TIFFTAG_PLANARCONFIG, picture.metadata.planar ? PLANARCONFIG_SEPARATE : PLANARCONFIG_CONTIG);
  std::vector<std::uint16_t> extras(static_cast<std::size_t>(channels - (rgb ? 3 : 1)), EXTRASAMPLE_UNSPECIFIED);
  if (extras.empty()) return;
  if (picture.alpha && !picture.alpha_presumed) {
    extras.back() = picture.metadata.premultiplied ? EXTRASAMPLE_ASSOCALPHA : EXTRASAMPLE_UNASSALPHA;
  }
  TIFFSetField(tiff, TIFFTAG_EXTRASAMPLES, static_cast<int>(extras.size()), extras.data());
}

void set_resolution(TIFF* tiff, const Picture& picture) {
  const Metadata& metadata = picture.metadata;
  // ImageJ names its unit in the description.
  const bool unitless = metadata.resolution_unit.empty() && (picture.format == Format::tiff || picture.nifti);
  const bool inches = metadata.resolution_unit == "in";
  const double millimetres = unitless ? 1 : inches ? 25.4 : 10;
  TIFFSetField(tiff, TIFFTAG_RESOLUTIONUNIT, unitless ? RESUNIT_NONE : inches ? RESUNIT_INCH : RESUNIT_CENTIMETER);
  TIFFSetField(tiff, TIFFTAG_XRESOLUTION, metadata.x_resolution * millimetres);
  TIFFSetField(tiff, TIFFTAG_YRESOLUTION, metadata.y_resolution * millimetres);
}

void set_first_page_tags(TIFF* tiff, const Picture& picture) {
  const Metadata& metadata = picture.metadata;
  const auto set_bytes = [&](std::uint32_t tag, const std::string& bytes) {
    if (!bytes.empty()) TIFFSetField(tiff, tag, static_cast<std::uint32_t>(bytes.size()), bytes.data());
  };
  set_bytes(TIFFTAG_ICCPROFILE, metadata.icc);
  set_bytes(TIFFTAG_XMLPACKET, metadata.xmp);
  // JPEG wraps IPTC differently.
  if (picture.format == Format::tiff) set_bytes(TIFFTAG_RICHTIFFIPTC, metadata.iptc);

  const Layout layout = picture.layout();
  std::string description = metadata.description;
  // Pages are slices unless something says otherwise.
  if (description.empty() && layout.extent.pages > 1 && layout.axes != "z" && !metadata.planar) {
    description = description_for(picture.axes, layout.extent, layout.channels);
  }
  if (!description.empty()) TIFFSetField(tiff, TIFFTAG_IMAGEDESCRIPTION, description.c_str());
}

bool write_directory(TIFF* tiff, const Picture& picture, std::size_t page) {
  const Extent extent = picture.layout().extent;
  TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, static_cast<std::uint32_t>(extent.columns));
  TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, static_cast<std::uint32_t>(extent.rows));
  TIFFSetField(tiff, TIFFTAG_ROWSPERSTRIP, static_cast<std::uint32_t>(std::min(strip_rows, extent.rows)));
  set_samples(tiff, picture);
  set_resolution(tiff, picture);
  if (page == 0) set_first_page_tags(tiff, picture);
  return TIFFDeferStrileArrayWriting(tiff) != 0 && TIFFWriteCheck(tiff, 0, "sfumato") != 0 &&
         TIFFWriteDirectory(tiff) != 0;
}

bool write_strips(TIFF* tiff, const Picture& picture, std::size_t page) {
  const auto [extent, type, channels, alpha, axes] = picture.layout();
  const std::size_t planes = picture.metadata.planar ? channels : 1;
  const std::size_t row_bytes = extent.columns * channels * sample_size(type);
  const auto* first = static_cast<const std::byte*>(picture.pixels.data()) + page * extent.rows * row_bytes;
  std::uint32_t strip = 0;
  for (std::size_t plane = 0; plane < planes; ++plane) {
    for (std::size_t top = 0; top < extent.rows; top += strip_rows) {
      const Grid grid({std::min(strip_rows, extent.rows - top), extent.columns});
      ImageView rows = packed_view(first + top * row_bytes + plane * sample_size(type), type, grid, channels);
      rows.channels = channels / planes;
      const Image gathered = planes > 1 ? packed_copy(rows) : Image();
      void* data = const_cast<void*>(planes > 1 ? gathered.data() : rows.data);
      const auto bytes = static_cast<tmsize_t>(grid.shape()[0] * row_bytes / planes);
      if (TIFFWriteRawStrip(tiff, strip++, data, bytes) != bytes) return false;
    }
  }
  return true;
}

}  // namespace

TiffLayout read_tiff_layout(const std::string& path) {
  const Silence silence;
  const TiffHandle file(TIFFOpen(path.c_str(), "rm"), TIFFClose);
  TIFF* tiff = file.get();
  if (tiff == nullptr) throw FileError(path, "truncated or damaged TIFF file");

  const auto bits = field<std::uint16_t>(tiff, TIFFTAG_BITSPERSAMPLE);
  const bool floats = field<std::uint16_t>(tiff, TIFFTAG_SAMPLEFORMAT) == SAMPLEFORMAT_IEEEFP;
  if (bits > 32 || (floats && bits != 32)) {
    throw FileError(path, fmt::format("TIFF with {}-bit samples isn't supported; save it as 32-bit float", bits));
  }
  TiffPages pages{
      .extent = {1, field<std::uint32_t>(tiff, TIFFTAG_IMAGELENGTH), field<std::uint32_t>(tiff, TIFFTAG_IMAGEWIDTH)},
      .samples = field<std::uint16_t>(tiff, TIFFTAG_SAMPLESPERPIXEL),
      .x_resolution = resolution(tiff, TIFFTAG_XRESOLUTION),
      .y_resolution = resolution(tiff, TIFFTAG_YRESOLUTION)};
  TiffLayout layout{
      .planar = pages.samples > 1 && field<std::uint16_t>(tiff, TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE,
      .icc = bytes_of(tiff, TIFFTAG_ICCPROFILE),
      .xmp = bytes_of(tiff, TIFFTAG_XMLPACKET),
      .iptc = bytes_of(tiff, TIFFTAG_RICHTIFFIPTC),
      .bits_per_pixel = bits * pages.samples};
  read_extra_samples(tiff, path, layout);
  const char* text = field<const char*>(tiff, TIFFTAG_IMAGEDESCRIPTION);
  const std::string description = text != nullptr ? text : "";

  for (; TIFFLastDirectory(tiff) == 0; ++pages.extent.pages) {
    if (TIFFReadDirectory(tiff) == 0) {
      throw FileError(path, fmt::format("truncated or damaged TIFF file: page {} is missing", pages.extent.pages + 1));
    }
  }
  layout.pages = pages.extent.pages;
  layout.description = parse_description(description, pages, path);
  // tifffile marks the last of any four samples as alpha unless it is told otherwise.
  if (layout.description.samples_are_channels && pages.samples == 4) layout.alpha_presumed = layout.alpha;
  return layout;
}

void write_tiff(const Picture& picture, const OutputFile& file) {
  const Silence silence;
  const auto check = [&](bool done) {
    if (!done) throw FileError(file.path(), "can't write: " + system_reason());
  };
  // Classic TIFF has 32-bit offsets, and the directories need room too.
  constexpr std::uint64_t classic_limit = 3'500'000'000;
  // "c" keeps libtiff from cutting up the strips of a directory that it reads back. The descriptor stays open.
  const TiffHandle handle(TIFFFdOpen(file.descriptor(), "", picture.pixels.bytes() > classic_limit ? "w8c" : "wc"),
                          TIFFCleanup);
  TIFF* tiff = handle.get();
  check(tiff != nullptr);

  // All directories come first, then room for their lists of strips, and then the samples.
  const std::size_t pages = picture.layout().extent.pages;
  for (std::size_t page = 0; page < pages; ++page) check(write_directory(tiff, picture, page));
  for (const bool samples : {false, true}) {
    for (std::size_t page = 0; page < pages; ++page) {
      check((page == 0 ? TIFFSetDirectory(tiff, 0) : TIFFReadDirectory(tiff)) != 0);
      if (samples) check(write_strips(tiff, picture, page));
      check(TIFFForceStrileArrayWriting(tiff) != 0);
    }
  }
}

}  // namespace sfumato::cli
