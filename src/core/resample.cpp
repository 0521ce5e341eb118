#include "core/resample.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/light.hpp"
#include "core/parallel.hpp"

namespace sfumato {
namespace {

// Sums a block of fine rows into one coarse run.
class Reducer {
 public:
  Reducer(const Selection& selection, const LightReader& reader, const Layout& fine, const Layout& coarse)
      : selection_(selection), reader_(reader), fine_(fine), coarse_(coarse), channels_(selection.colours.channels) {}

  void reduce(const Run& run, double* out) {
    std::fill_n(out, run.count * channels_, 0.0);
    std::vector<double> counts(run.count);
    const std::size_t end = first_pixel(0, run.position[0] + run.count);
    std::size_t cell = 0;
    for (std::size_t start = first_pixel(0, run.position[0]); start < end; start += max_run) {
      const std::size_t width = std::min(max_run, end - start);
      sum_columns(run.position, start, width);
      for (std::size_t x = 0; x < width;) {
        const std::size_t cell_end = first_pixel(0, run.position[0] + cell + 1) - start;
        const std::size_t stop = std::min(cell_end, width);
        for (std::size_t channel = 0; channel <= channels_; ++channel) {
          double& sum = channel < channels_ ? out[cell * channels_ + channel] : counts[cell];
          sum = std::accumulate(columns_.data() + channel * width + x, columns_.data() + channel * width + stop, sum);
        }
        x = stop;
        if (stop == cell_end) ++cell;
      }
    }
    for (std::size_t x = 0; x < run.count; ++x) {
      for (std::size_t channel = 0; channel < channels_; ++channel) out[x * channels_ + channel] /= counts[x];
    }
  }

 private:
  [[nodiscard]] std::size_t first_pixel(std::size_t axis, std::size_t cell) const {
    return (cell * fine_.size(axis) + coarse_.size(axis) / 2) / coarse_.size(axis);
  }

  // A row of sums for each channel, then one of counts.
  void sum_columns(const Position& cell, std::size_t start, std::size_t width) {
    columns_.assign((channels_ + 1) * width, 0.0);
    const bool everything = selection_.everything();
    std::array<double, max_run> light;
    std::array<float, max_run> selected;
    std::fill_n(selected.data(), width, 1.0F);
    for (std::size_t z = first_pixel(2, cell[2]); z < first_pixel(2, cell[2] + 1); ++z) {
      for (std::size_t y = first_pixel(1, cell[1]); y < first_pixel(1, cell[1] + 1); ++y) {
        const std::size_t index = fine_.row({0, y, z}) * fine_.size(0) + start;
        if (!everything) selection_.read(index, width, selected.data());
        double* sums = columns_.data();
        for (std::size_t channel = 0; channel < channels_; ++channel, sums += width) {
          reader_.read(locate(selection_.colours, index, channel), width, light.data());
          for (std::size_t x = 0; !everything && x < width; ++x) light[x] = selected[x] > 0 ? light[x] : 0.0;
          for (std::size_t x = 0; x < width; ++x) sums[x] += light[x];
        }
        for (std::size_t x = 0; x < width; ++x) sums[x] += selected[x];
      }
    }
  }

  const Selection& selection_;
  const LightReader& reader_;
  const Layout& fine_;
  const Layout& coarse_;
  std::size_t channels_;
  std::vector<double> columns_;
};

}  // namespace

Grid reduced_grid(const Grid& grid, std::size_t pixels) {
  Grid reduced = grid;
  for (double cell = *std::min_element(grid.spacing().begin(), grid.spacing().end());
       reduced.pixels() > std::max<std::size_t>(pixels, 8); cell *= 1.05) {
    std::vector<std::size_t> shape = grid.shape();
    std::vector<double> spacing = grid.spacing();
    for (std::size_t axis = 0; axis < grid.axes(); ++axis) {
      const auto size = static_cast<double>(shape[axis]);
      const double cells = std::min(size, std::max(2.0, std::round(size * spacing[axis] / cell)));
      shape[axis] = static_cast<std::size_t>(cells);
      spacing[axis] = std::min(spacing[axis] * size / cells, 1e12);
    }
    reduced = Grid(shape, spacing);
  }
  return reduced;
}

Image reduce(const Selection& selection, Transfer transfer, const Grid& coarse) {
  const LightReader reader(selection.colours.type, transfer);
  const Layout fine_layout(selection.colours.grid);
  const Layout layout(coarse);
  Image out(SampleType::float64, coarse, selection.colours.channels);
  for_each_chunk(layout, [&](const Chunk& chunk) {
    Reducer reducer(selection, reader, fine_layout, layout);
    for (const Run run : chunk)
      reducer.reduce(run, static_cast<double*>(out.data()) + layout.index(run) * out.channels());
  });
  return out;
}

Enlarger::Enlarger(Image coarse, const Grid& fine) : coarse_(std::move(coarse)) {
  std::size_t step = 1;
  std::size_t kept = 0;
  for (std::size_t axis = fine.axes(); axis-- > 0;) {
    const std::size_t size = coarse_.grid().shape()[axis];
    if (fine.shape()[axis] > 1) {
      sizes_[kept] = size;
      steps_[kept] = step;
      ratios_[kept++] = static_cast<double>(size) / static_cast<double>(fine.shape()[axis]);
    }
    step *= size;
  }
}

Enlarger::Tap Enlarger::tap(std::size_t axis, std::size_t position) const {
  const double at = std::clamp((static_cast<double>(static_cast<std::int64_t>(position)) + 0.5) * ratios_[axis] - 0.5,
                               0.0, static_cast<double>(sizes_[axis] - 1));
  const auto index = static_cast<std::int64_t>(at);
  return {static_cast<std::size_t>(index), static_cast<float>(at - static_cast<double>(index))};
}

void Enlarger::read(const Run& run, float* values) const {
  const std::size_t first = tap(0, run.position[0]).index;
  const std::size_t last = std::min(tap(0, run.position[0] + run.count - 1).index + 1, sizes_[0] - 1);
  // The coarse row between the rows around this one, with a spare value for the last pixel's zero share.
  std::vector<float> row(last - first + 2);
  const Tap y = tap(1, run.position[1]);
  const Tap z = tap(2, run.position[2]);
  for (std::size_t corner = 0; corner < 4; ++corner) {
    const std::size_t up = corner % 2;
    const std::size_t back = corner / 2;
    const float weight = (up != 0 ? y.share : 1 - y.share) * (back != 0 ? z.share : 1 - z.share);
    if (weight == 0) continue;
    const float* from =
        static_cast<const float*>(coarse_.data()) + (y.index + up) * steps_[1] + (z.index + back) * steps_[2];
    for (std::size_t x = first; x <= last; ++x) row[x - first] += weight * from[x * steps_[0]];
  }
  for (std::size_t x = 0; x < run.count; ++x) {
    const Tap at = tap(0, run.position[0] + x);
    const float* pair = &row[at.index - first];
    values[x] = pair[0] + at.share * (pair[1] - pair[0]);
  }
}

}  // namespace sfumato
