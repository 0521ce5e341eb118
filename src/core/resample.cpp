#include "core/resample.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/light.hpp"
#include "core/parallel.hpp"

namespace sfumato {
namespace {

// For each axis, the first fine pixel of each cell, then the end of the last.
using Borders = std::array<std::vector<std::size_t>, max_axes>;

Borders cell_borders(const Layout& fine, const Layout& coarse) {
  Borders borders;
  for (std::size_t axis = 0; axis < max_axes; ++axis) {
    const std::size_t cells = coarse.size(axis);
    for (std::size_t cell = 0; cell <= cells; ++cell)
      borders[axis].push_back((cell * fine.size(axis) + cells / 2) / cells);
  }
  return borders;
}

// Sums a block of fine rows into one coarse run.
class Reducer {
 public:
  Reducer(const Selection& selection, const LightReader& reader, const Layout& fine, const Borders& borders)
      : selection_(selection), reader_(reader), fine_(fine), borders_(borders), channels_(selection.colours.channels) {}

  // Returns how many pixels were left out for their values.
  std::size_t reduce(const Run& run, double* out, float* weights) {
    left_out_ = 0;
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
    const std::size_t rows = depth(1, run.position[1]) * depth(2, run.position[2]);
    for (std::size_t x = 0; x < run.count; ++x) {
      const double share = counts[x] > 0 ? 1 / counts[x] : 0;
      for (std::size_t channel = 0; channel < channels_; ++channel) out[x * channels_ + channel] *= share;
      weights[x] = static_cast<float>(counts[x]) / static_cast<float>(rows * depth(0, run.position[0] + x));
    }
    return left_out_;
  }

 private:
  [[nodiscard]] std::size_t first_pixel(std::size_t axis, std::size_t cell) const { return borders_[axis][cell]; }
  [[nodiscard]] std::size_t depth(std::size_t axis, std::size_t cell) const {
    return first_pixel(axis, cell + 1) - first_pixel(axis, cell);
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
        if (!everything) left_out_ += selection_.read(index, width, selected.data());
        double* sums = columns_.data();
        for (std::size_t channel = 0; channel < channels_; ++channel, sums += width) {
          reader_.read(locate(selection_.colours, index, channel), width, light.data());
          for (std::size_t x = 0; !everything && x < width; ++x)
            light[x] = selected[x] > 0 ? selected[x] * light[x] : 0.0;
          for (std::size_t x = 0; x < width; ++x) sums[x] += light[x];
        }
        for (std::size_t x = 0; x < width; ++x) sums[x] += selected[x];
      }
    }
  }

  const Selection& selection_;
  const LightReader& reader_;
  const Layout& fine_;
  const Borders& borders_;
  std::size_t left_out_ = 0;
  std::size_t channels_;
  std::vector<double> columns_;
};

}  // namespace

Grid reduced_grid(const Grid& grid, std::size_t pixels) {
  const auto with_cells = [&](double cell, bool whole_pixels) {
    std::vector<std::size_t> shape = grid.shape();
    std::vector<double> spacing = grid.spacing();
    for (std::size_t axis = 0; axis < grid.axes(); ++axis) {
      const auto size = static_cast<double>(shape[axis]);
      double depth = cell / spacing[axis];
      // Cells that are nearly all two pixels deep, with a few of one, are worse than slightly fewer that are all alike.
      if (whole_pixels && std::ceil(depth) < 1.1 * depth) depth = std::ceil(depth);
      const double cells = std::min(size, std::max(2.0, std::round(size / depth)));
      shape[axis] = static_cast<std::size_t>(cells);
      spacing[axis] = std::min(spacing[axis] * size / cells, 1e12);
    }
    return Grid(shape, spacing);
  };
  if (grid.pixels() <= pixels) return grid;
  double cell = *std::min_element(grid.spacing().begin(), grid.spacing().end());
  while (with_cells(cell, false).pixels() > std::max<std::size_t>(pixels, 8)) cell *= 1.02;
  return with_cells(cell, true);
}

Reduced reduce(const Selection& selection, Transfer transfer, const Grid& coarse) {
  const LightReader reader(selection.colours.type, transfer);
  const Layout fine(selection.colours.grid);
  const Layout layout(coarse);
  const Borders borders = cell_borders(fine, layout);
  Reduced out{Image(SampleType::float64, coarse, selection.colours.channels), Plane(layout)};
  // Row by row, since a chunk of a very coarse grid may be all of it.
  std::vector<Run> runs;
  for (const Run run : layout.whole()) runs.push_back(run);
  std::atomic<std::size_t> left_out = 0;
  const std::size_t tasks = std::min(runs.size(), fine.chunks());
  for_each_index(tasks, [&](std::size_t task) {
    Reducer reducer(selection, reader, fine, borders);
    for (std::size_t i = task * runs.size() / tasks; i < (task + 1) * runs.size() / tasks; ++i) {
      double* light = static_cast<double*>(out.light.data()) + layout.index(runs[i]) * out.light.channels();
      left_out += reducer.reduce(runs[i], light, out.weights.at(runs[i]));
    }
  });
  out.left_out = left_out;
  return out;
}

Image pick_centres(const ImageView& view, const Grid& coarse) {
  const Layout fine(view.grid);
  const Layout layout(coarse);
  const Borders borders = cell_borders(fine, layout);
  const auto middle = [&](std::size_t axis, std::size_t cell) {
    return (borders[axis][cell] + borders[axis][cell + 1]) / 2;
  };
  Image out(SampleType::float64, coarse, view.channels);
  for_each_chunk(layout, [&](const Chunk& chunk) {
    for (const Run run : chunk) {
      const std::size_t row = fine.row({0, middle(1, run.position[1]), middle(2, run.position[2])});
      const RunAddress from = locate(view, row * fine.size(0), 0);
      for (std::size_t x = 0; x < run.count; ++x) {
        read_samples(view.type, {from.at(middle(0, run.position[0] + x)), view.channel_stride}, view.channels,
                     static_cast<double*>(out.data()) + (layout.index(run) + x) * view.channels);
      }
    }
  });
  return out;
}

std::vector<Plane> to_planes(const Image& image, double factor) {
  const Layout layout(image.grid());
  const std::size_t channels = image.channels();
  std::vector<Plane> planes;
  for (std::size_t channel = 0; channel < channels; ++channel) {
    Plane& plane = planes.emplace_back(layout);
    for_each_chunk(layout, [&](const Chunk& chunk) {
      for (const Run run : chunk) {
        const double* from = static_cast<const double*>(image.data()) + layout.index(run) * channels + channel;
        float* to = plane.at(run);
        for (std::size_t x = 0; x < run.count; ++x)
          to[x] = static_cast<float>(std::clamp(from[x * channels] * factor, -1e30, 1e30));
      }
    });
  }
  return planes;
}

}  // namespace sfumato
