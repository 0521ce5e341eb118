#include "tasks/render.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <vector>

#include "core/light.hpp"
#include "core/option_table.hpp"
#include "core/parallel.hpp"
#include "core/resample.hpp"
#include "core/sample_type.hpp"
#include "core/view.hpp"

namespace sfumato {
namespace {

// Interpolates the shading itself, not its logarithm, which saves an exponential per pixel.
Enlarger enlarge(const Field& field, const Grid& grid) {
  if (field.model == ShadingModel::additive) return {field.values, grid};
  Image shading(SampleType::float32, field.values.grid());
  const auto* logarithms = static_cast<const float*>(field.values.data());
  std::transform(logarithms, logarithms + shading.grid().pixels(), static_cast<float*>(shading.data()),
                 [](float value) { return std::exp(std::clamp(value, -80.0F, 80.0F)); });
  return {shading, grid};
}

// Rounds to the nearest value of the type. Returns how many were out of its range.
template <class T>
std::size_t write_samples(const double* values, std::size_t count, T* out, std::size_t step) {
  constexpr T low = std::numeric_limits<T>::lowest();
  constexpr T high = std::numeric_limits<T>::max();
  std::size_t clipped = 0;
  for (std::size_t x = 0; x < count; ++x) {
    const double value = values[x];
    if constexpr (std::is_integral_v<T>) {
      clipped += value < static_cast<double>(low) - 0.5 || value > static_cast<double>(high) + 0.5;
      const T inside = value > static_cast<double>(low) && value < static_cast<double>(high)
                           ? static_cast<T>(value + std::copysign(0.49999999999999994, value))
                           : low;
      out[x * step] = value >= static_cast<double>(high) ? high : inside;
    } else {
      const bool overflows = std::abs(value) > high && std::isfinite(value);
      clipped += overflows;
      out[x * step] = static_cast<T>(overflows ? std::copysign(double{high}, value) : value);
    }
  }
  return clipped;
}

// Most pictures are 8-bit sRGB, for which two tables do the whole correction.
class SrgbBytes {
 public:
  SrgbBytes() : codes_(steps + 1) {
    std::array<double, 512> light{};
    for (std::size_t half = 0; half < light.size(); ++half) light[half] = static_cast<double>(half) / 510;
    decode_srgb(light.data(), light.size());
    std::size_t first = 0;
    for (std::size_t code = 0; code < 256; ++code) {
      light_[code] = static_cast<float>(light[2 * code] * steps);
      const auto end = std::min(static_cast<std::size_t>(std::lround(light[2 * code + 1] * steps)), codes_.size());
      std::fill(codes_.data() + first, codes_.data() + end, static_cast<std::uint8_t>(code));
      first = end;
    }
    overflow_ = static_cast<float>(light.back() * steps);
  }

  std::size_t correct(RunAddress from, const float* gains, std::size_t count, std::uint8_t* out,
                      std::size_t step) const {
    const std::uint8_t* codes = codes_.data();
    const float overflow = overflow_;
    std::size_t clipped = 0;
    for (std::size_t x = 0; x < count; ++x) {
      const float light = light_[load_sample<std::uint8_t>(from.at(x))] * gains[x];
      clipped += light > overflow;
      out[x * step] = codes[static_cast<std::int32_t>(light < steps ? light : steps)];
    }
    return clipped;
  }

 private:
  // A step is a twentieth of a level where the curve is steepest.
  static constexpr std::int32_t steps = 65536;

  std::array<float, 256> light_{};
  std::vector<std::uint8_t> codes_;
  float overflow_ = 0;
};

template <class T>
class Corrector {
 public:
  Corrector(const Field& field, SampleType type)
      : additive_(field.model == ShadingModel::additive),
        curved_(!additive_ && field.transfer == Transfer::srgb),
        type_(type) {
    if (curved_ && std::is_same_v<T, std::uint8_t>) {
      bytes_.emplace();
    } else if (curved_) {
      reader_.emplace(type, Transfer::srgb);
    }
  }

  // From the shading to what `correct` takes.
  void prepare(float* shading, std::size_t count) const {
    if (bytes_) std::transform(shading, shading + count, shading, [](float value) { return 1 / value; });
  }

  std::size_t correct(RunAddress from, const float* shading, std::size_t count, T* out, std::size_t step) const {
    if constexpr (std::is_same_v<T, std::uint8_t>) {
      if (bytes_) return bytes_->correct(from, shading, count, out, step);
    }
    std::array<double, max_run> values;
    if (reader_) {
      reader_->read(from, count, values.data());
    } else {
      read_samples(type_, from, count, values.data());
    }
    for (std::size_t x = 0; x < count; ++x) values[x] = additive_ ? values[x] - shading[x] : values[x] / shading[x];
    if (curved_) {
      encode_srgb(values.data(), count);
      const double largest = full_scale(type_);
      for (std::size_t x = 0; x < count; ++x) values[x] *= largest;
    }
    return write_samples(values.data(), count, out, step);
  }

 private:
  bool additive_;
  bool curved_;
  SampleType type_;
  std::optional<SrgbBytes> bytes_;
  std::optional<LightReader> reader_;
};

}  // namespace

Rendered remove_field(const ImageView& image, std::size_t colours, const Field& field) {
  const Layout layout(image.grid);
  const Enlarger enlarger = enlarge(field, image.grid);
  Image result(image.type, image.grid, image.channels);
  const double clipped = visit(image.type, [&]<class T>(T) {
    const Corrector<T> corrector(field, image.type);
    return sum_chunks(layout, [&](const Chunk& chunk) {
      std::array<float, max_run> shading;
      std::size_t count = 0;
      for (const Run run : chunk) {
        enlarger.read(run, shading.data());
        corrector.prepare(shading.data(), run.count);
        for (std::size_t channel = 0; channel < image.channels; ++channel) {
          const RunAddress from = locate(image, layout.index(run), channel);
          T* out = static_cast<T*>(result.data()) + layout.index(run) * image.channels + channel;
          if (channel < colours) {
            count += corrector.correct(from, shading.data(), run.count, out, image.channels);
          } else {
            for (std::size_t x = 0; x < run.count; ++x) out[x * image.channels] = load_sample<T>(from.at(x));
          }
        }
      }
      return static_cast<double>(count);
    });
  });
  return {result, static_cast<std::size_t>(clipped)};
}

Image render_shading(const Field& field, const Grid& grid, int threads) {
  check_threads(threads);
  const Image& values = field.values;
  if (values.data() == nullptr || values.type() != SampleType::float32 || values.channels() != 1 ||
      values.grid().axes() != grid.axes()) {
    throw InvalidArgument("field", "must hold one channel of float32, with as many axes as the grid");
  }
  const Layout layout(grid);
  const Enlarger enlarger = enlarge(field, grid);
  Image shading(SampleType::float32, grid);
  with_threads(threads, [&] {
    for_each_chunk(layout, [&](const Chunk& chunk) {
      for (const Run run : chunk) enlarger.read(run, static_cast<float*>(shading.data()) + layout.index(run));
    });
  });
  return shading;
}

}  // namespace sfumato
