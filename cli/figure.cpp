#include "figure.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "preview.hpp"
#include "terminal.hpp"
#include "vips_file.hpp"

namespace sfumato::cli {
namespace {

// In pixels.
constexpr double margin = 32;
constexpr double gap = 24;
constexpr double panel_width = 480;
constexpr double max_panel_height = 640;
constexpr double heading_height = 32;
constexpr double chart_height = 190;
constexpr double axis_height = 24;
constexpr double figure_width = 2 * margin + 3 * panel_width + 2 * gap;

constexpr std::string_view ink = "#1f2328";
constexpr std::string_view faint_ink = "#656d76";
constexpr std::string_view rule = "#d8dee4";
constexpr std::string_view accent = "#0b62c4";

struct Box {
  double left = 0;
  double top = 0;
  double width = 0;
  double height = 0;

  [[nodiscard]] double right() const { return left + width; }
  [[nodiscard]] double bottom() const { return top + height; }
};

// `text` is markup, so it must never come from a file or the command line.
std::string label(double x, double y, std::string_view anchor, std::string_view text,
                  std::string_view colour = faint_ink) {
  return fmt::format(R"(<text x="{}" y="{}" text-anchor="{}" fill="{}">{}</text>)", x, y, anchor, colour, text);
}

std::string heading(const Box& box, std::string_view title, std::string_view note) {
  return fmt::format(R"(<text x="{}" y="{}" font-size="18" font-weight="bold" fill="{}">{}</text>)", box.left,
                     box.top - 12, ink, title) +
         label(box.right(), box.top - 12, "end", note);
}

std::string rectangle(const Box& box, std::string_view fill, std::string_view stroke = "none") {
  return fmt::format(R"(<rect x="{}" y="{}" width="{}" height="{}" fill="{}" stroke="{}"/>)", box.left, box.top,
                     box.width, box.height, fill, stroke);
}

std::string frame(const Box& box) {
  return rectangle({box.left - 0.5, box.top - 0.5, box.width + 1, box.height + 1}, "none", rule);
}

// Heaviest first, each as wide as its weight.
std::string draw_palette(const Box& box, const FieldFit& fit, const Tone& tone) {
  const std::vector<double>& weights = fit.mixture.weights;
  if (weights.empty()) return heading(box, "Palette", "nothing to fit") + frame(box);
  const std::vector<double>& colours = fit.palette;
  const std::size_t channels = colours.size() / weights.size();
  std::vector<std::size_t> order(weights.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) { return weights[a] > weights[b]; });

  std::string svg = heading(box, "Palette", counted(order.size(), "component") + ", by weight");
  double before = 0;
  for (const std::size_t component : order) {
    const double left = std::round(box.left + before * box.width);
    before += weights[component];
    const Box swatch{left, box.top, std::round(box.left + before * box.width) - left, box.height};
    const Colour colour = colour_of(std::span(colours).subspan(component * channels, channels));
    svg += rectangle(swatch, fmt::format("rgb({},{},{})", tone(colour[0]), tone(colour[1]), tone(colour[2])));
    if (left > box.left && swatch.width >= 4) svg += rectangle({left, box.top, 1, box.height}, "white");
    if (swatch.width >= 36) {
      svg +=
          label(left + swatch.width / 2, box.bottom() + 20, "middle", fmt::format("{:.0f}%", 100 * weights[component]));
    }
  }
  return svg + frame(box);
}

// 1, 2 or 5 times a power of ten, which cuts `range` into two to five parts.
double tick_step(double range) {
  const double power = std::pow(10.0, std::floor(std::log10(range / 2)));
  const double ratio = range / 2 / power;
  return power * (ratio >= 5 ? 5 : ratio >= 2 ? 2 : 1);
}

std::string draw_energies(const Box& box, const Summary& summary) {
  std::string svg = heading(box, "Energy", describe(summary));
  const std::vector<double>& energies = summary.energies;
  if (energies.empty() || !std::all_of(energies.begin(), energies.end(), [](double e) { return std::isfinite(e); })) {
    return svg + frame(box);
  }
  constexpr double label_width = 88;
  const Box plot{box.left + label_width, box.top, box.width - label_width, box.height};
  const auto [lowest, highest] = std::minmax_element(energies.begin(), energies.end());
  const double padding = std::max({0.08 * (*highest - *lowest), 1e-5 * std::abs(*lowest), 1e-6});
  const double low = *lowest - padding;
  const double range = *highest + padding - low;
  const auto count = static_cast<double>(energies.size());
  const auto y_of = [&](double energy) { return plot.bottom() - (energy - low) / range * plot.height; };
  const auto x_of = [&](double iteration) {
    return plot.left + 14 + (count > 1 ? (iteration - 1) / (count - 1) : 0.5) * (plot.width - 28);
  };

  const double step = tick_step(range);
  for (auto tick = std::lround(std::ceil(low / step)); static_cast<double>(tick) * step <= low + range; ++tick) {
    const double energy = static_cast<double>(tick) * step;
    svg += rectangle({plot.left, std::round(y_of(energy)), plot.width, 1}, rule);
    svg += label(plot.left - 8, y_of(energy) + 5, "end", fmt::format("{:.7g}", energy));
  }
  const auto every = static_cast<std::size_t>(std::max(1.0, tick_step(count / 2)));
  for (std::size_t iteration = every; iteration <= energies.size(); iteration += every) {
    svg += label(x_of(static_cast<double>(iteration)), plot.bottom() + 20, "middle", std::to_string(iteration));
  }
  svg += label(plot.left - 8, plot.bottom() + 20, "end", "iteration");

  std::string points;
  std::string dots;
  for (std::size_t index = 0; index < energies.size(); ++index) {
    const double x = x_of(static_cast<double>(index + 1));
    const double y = y_of(energies[index]);
    points += fmt::format("{:.1f},{:.1f} ", x, y);
    if (energies.size() <= 50) dots += fmt::format(R"(<circle cx="{}" cy="{}" r="3" fill="{}"/>)", x, y, accent);
  }
  return svg + frame(plot) + dots +
         fmt::format(R"(<polyline points="{}" fill="none" stroke="{}" stroke-width="2"/>)", points, accent);
}

// Over a chequerboard where it is transparent.
void paste(const Thumbnail& thumbnail, const Tone& tone, const Box& box, Image& canvas) {
  const std::size_t canvas_columns = canvas.grid().shape().back();
  for (std::size_t row = 0; row < thumbnail.rows; ++row) {
    auto* target =
        static_cast<std::uint8_t*>(canvas.data()) +
        3 * ((static_cast<std::size_t>(box.top) + row) * canvas_columns + static_cast<std::size_t>(box.left));
    for (std::size_t column = 0; column < thumbnail.columns; ++column) {
      const Colour& colour = thumbnail.pixels[row * thumbnail.columns + column];
      const double opacity = colour[3] > 0 ? std::min(colour[3], 1.0) : 0.0;
      const double behind = (row / 8 + column / 8) % 2 == 0 ? 255 : 224;
      for (std::size_t band = 0; band < 3; ++band) {
        *target++ = static_cast<std::uint8_t>(std::lround(opacity * tone(colour[band]) + (1 - opacity) * behind));
      }
    }
  }
}

// The size of a panel that shows a page of `grid` in its true proportions.
Box panel_for(const Grid& grid) {
  const auto length = [&](std::size_t axis) { return static_cast<double>(grid.shape()[axis]) * grid.spacing()[axis]; };
  const double width = length(grid.axes() - 1);
  const double height = length(grid.axes() - 2);
  const double zoom = std::min(panel_width / width, max_panel_height / height);
  return {0, 0, std::max(8.0, std::round(width * zoom)), std::max(8.0, std::round(height * zoom))};
}

}  // namespace

Picture draw_figure(const Picture& input, const Picture& shading, const Picture& output, const FieldFit& fit,
                    std::size_t clipped) {
  const Box size = panel_for(input.pixels.grid());
  const auto thumbnail = [&](const Picture& picture) {
    return thumbnail_of(picture, static_cast<std::size_t>(size.height), static_cast<std::size_t>(size.width));
  };
  const std::array thumbnails{thumbnail(input), thumbnail(shading), thumbnail(output)};
  const Tone tone =
      tone_for(input.layout(), fit.field.transfer.value_or(Transfer::linear), {&thumbnails[0], &thumbnails[2]});
  const Tone range = full_range(shading.pixels);
  const std::array tones{tone, range, tone};

  const Extent extent = input.layout().extent;
  const std::array titles{"Input", "Shading", "Result"};
  const std::array notes{
      describe(extent) + (extent.pages > 1 ? ", middle slice" : ""),
      fmt::format("{} {:.3g} to {:.3g}", fit.field.model == ShadingModel::additive ? "offset" : "factor", range.black,
                  range.white),
      clipped > 0 ? counted(clipped, "sample") + " clipped" : std::string()};

  std::string body;
  std::array<Box, 3> panels;
  for (std::size_t index = 0; index < panels.size(); ++index) {
    const Box cell{margin + static_cast<double>(index) * (panel_width + gap), margin + heading_height, panel_width,
                   size.height};
    panels[index] = {cell.left + std::floor((cell.width - size.width) / 2), cell.top, size.width, size.height};
    body += heading(cell, titles[index], notes[index]) + rectangle(cell, "#f6f8fa") + frame(cell);
  }
  const double chart_top = panels[0].bottom() + gap + heading_height;
  const double chart_width = (figure_width - 2 * margin - gap) / 2;
  body += draw_palette({margin, chart_top, chart_width, chart_height}, fit, tone);
  body += draw_energies({margin + chart_width + gap, chart_top, chart_width, chart_height}, fit.summary);

  const Box page{0, 0, figure_width, chart_top + chart_height + axis_height + margin};
  Image canvas = render_svg(
      fmt::format(R"(<svg xmlns="http://www.w3.org/2000/svg" width="{}" height="{}" font-family="sans-serif" )"
                  R"(font-size="14">{}{}</svg>)",
                  page.width, page.height, rectangle(page, "white"), body));
  for (std::size_t index = 0; index < panels.size(); ++index) {
    paste(thumbnails[index], tones[index], panels[index], canvas);
  }
  return {.pixels = canvas};
}

}  // namespace sfumato::cli
