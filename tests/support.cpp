#include "support.hpp"

#include <gtest/gtest.h>
#include <hwy/targets.h>
#include <rapidcheck.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>
#include <sstream>

#include "core/sample_type.hpp"
#include "core/text.hpp"

namespace sfumato::test {

void for_all_grids(std::size_t max_pixels, const std::function<void(const Grid&, Random&)>& property, int cases) {
  const auto failures = [] {
    return testing::UnitTest::GetInstance()->current_test_info()->result()->total_part_count();
  };
  const auto check = [&] {
    const auto axes = *rc::gen::resize(100, rc::gen::inRange<std::size_t>(1, 4));
    std::vector<std::size_t> shape;
    std::vector<double> spacing;
    std::size_t room = max_pixels;
    for (std::size_t left = axes; left > 0; --left) {
      const auto fair = static_cast<std::size_t>(2 * std::pow(room, 1.0 / static_cast<double>(left)));
      shape.push_back(*rc::gen::resize(100, rc::gen::inRange<std::size_t>(1, std::min(fair, room) + 1)));
      spacing.push_back(*rc::gen::element(1.0, 0.5, 3.0));
      room /= shape.back();
    }
    const Grid grid(shape, spacing);
    Random random(*rc::gen::arbitrary<std::uint32_t>());
    SCOPED_TRACE(to_text(grid));
    const int before = failures();
    property(grid, random);
    return failures() == before;
  };
  rc::detail::TestParams parameters;
  parameters.seed = 2010;
  parameters.maxSuccess = cases;
  const auto result = rc::detail::checkTestable(check, rc::detail::TestMetadata(), parameters);
  std::ostringstream message;
  rc::detail::printResultMessage(result, message);
  EXPECT_TRUE(result.is<rc::detail::SuccessResult>()) << message.str();
}

void for_each_target(const std::function<void()>& body) {
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    body();
  }
  hwy::SetSupportedTargetsForTest(0);
}

Values uniform(std::size_t count, double low, double high, Random& random) {
  Values values(count);
  // Rounded to floats, so that planes hold the very same numbers.
  for (double& value : values) value = static_cast<float>(std::uniform_real_distribution(low, high)(random));
  return values;
}

Plane to_plane(const Values& values, const Grid& grid) {
  Plane plane{Layout(grid)};
  const std::size_t width = plane.layout().size(0);
  for (std::size_t i = 0; i < values.size(); ++i) *plane.at(i / width, i % width) = static_cast<float>(values[i]);
  return plane;
}

Values to_values(const Plane& plane) {
  Values values(plane.layout().pixels());
  const std::size_t width = plane.layout().size(0);
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = *plane.at(i / width, i % width);
  return values;
}

Values to_values(const Image& image) {
  return visit(image.type(), [&]<class T>(T) {
    const auto* samples = static_cast<const T*>(image.data());
    return Values(samples, samples + image.grid().pixels() * image.channels());
  });
}

ImageView view_of(const Values& values, const Grid& grid, std::size_t channels) {
  return packed_view(values.data(), SampleType::float64, grid, channels);
}

Image to_type(const Values& values, SampleType type, const Grid& grid, std::size_t channels) {
  Image image(type, grid, channels);
  visit(type, [&]<class T>(T) {
    std::transform(values.begin(), values.end(), static_cast<T*>(image.data()),
                   [](double value) { return static_cast<T>(std::is_integral_v<T> ? std::round(value) : value); });
  });
  return image;
}

double max_difference(const Values& a, const Values& b) {
  double largest = a.size() == b.size() ? 0 : std::numeric_limits<double>::infinity();
  for (std::size_t i = 0; i < a.size() && std::isfinite(largest); ++i) {
    largest =
        std::isnan(a[i] - b[i]) ? std::numeric_limits<double>::infinity() : std::max(largest, std::abs(a[i] - b[i]));
  }
  return largest;
}

double mean(const Values& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

double spread_of_difference(const Values& a, const Values& b) {
  const double offset = mean(a) - mean(b);
  Values squares(a.size());
  for (std::size_t i = 0; i < a.size(); ++i) squares[i] = std::pow(a[i] - b.at(i) - offset, 2);
  return std::sqrt(mean(squares));
}

Values times(Values values, double factor) {
  for (double& value : values) value *= factor;
  return values;
}

double decode(double value) {
  return value <= 0.04045 ? value / 12.92 : std::pow((value + 0.055) / 1.055, 2.4);
}

double encode(double light) {
  return light <= 0.0031308 ? 12.92 * light : 1.055 * std::pow(light, 1 / 2.4) - 0.055;
}

std::vector<Edge> edges_of(const Grid& grid) {
  std::vector<Edge> edges;
  std::size_t step = 1;
  std::size_t layout_axis = 0;
  for (std::size_t axis = grid.axes(); axis-- > 0;) {
    const std::size_t size = grid.shape()[axis];
    for (std::size_t i = 0; i < grid.pixels(); ++i) {
      if (i / step % size + 1 < size) edges.push_back({i, i + step, layout_axis, grid.spacing()[axis]});
    }
    step *= size;
    layout_axis += size > 1 ? 1 : 0;
  }
  return edges;
}

Values slopes(const Values& field, const Grid& grid) {
  Values result(field.size());
  for (const Edge& edge : edges_of(grid)) {
    result[edge.from] = std::hypot(result[edge.from], (field[edge.to] - field[edge.from]) / edge.length);
  }
  return result;
}

void Matrix::tie(std::size_t i, std::size_t j, double weight) {
  (*this)(i, i) += weight;
  (*this)(j, j) += weight;
  (*this)(i, j) -= weight;
  (*this)(j, i) -= weight;
}

Values Matrix::eliminate(Values& right_side) const {
  Values a = entries_;
  const std::size_t n = size_;
  for (std::size_t column = 0; column < n; ++column) {
    std::size_t pivot = column;
    for (std::size_t row = column; row < n; ++row) {
      if (std::abs(a[row * n + column]) > std::abs(a[pivot * n + column])) pivot = row;
    }
    for (std::size_t j = 0; j < n; ++j) std::swap(a[pivot * n + j], a[column * n + j]);
    std::swap(right_side[pivot], right_side[column]);
    for (std::size_t row = column + 1; row < n; ++row) {
      const double factor = a[row * n + column] / a[column * n + column];
      for (std::size_t j = column; factor != 0 && j < n; ++j) a[row * n + j] -= factor * a[column * n + j];
      right_side[row] -= factor * right_side[column];
    }
  }
  return a;
}

Values Matrix::solve(Values right_side) const {
  const Values upper = eliminate(right_side);
  for (std::size_t row = size_; row-- > 0;) {
    for (std::size_t j = row + 1; j < size_; ++j) right_side[row] -= upper[row * size_ + j] * right_side[j];
    right_side[row] /= upper[row * size_ + row];
  }
  return right_side;
}

double Matrix::log_determinant() const {
  Values unused(size_);
  const Values upper = eliminate(unused);
  double sum = 0;
  for (std::size_t i = 0; i < size_; ++i) sum += std::log(std::abs(upper[i * size_ + i]));
  return sum;
}

Matrix covariance_of(const Mixture& mixture, std::size_t k) {
  const std::size_t n = mixture.channels();
  Matrix matrix(n);
  for (std::size_t i = 0; i < n * n; ++i) matrix(i / n, i % n) = mixture.covariances[k * n * n + i];
  return matrix;
}

Mixture random_mixture(std::size_t components, std::size_t channels, double variance, Random& random) {
  Mixture mixture{uniform(components, 1, 2, random), uniform(components * channels, 0, 1, random), {}};
  const double total = mean(mixture.weights) * static_cast<double>(components);
  for (double& weight : mixture.weights) {
    weight /= total;
    const Values direction = uniform(channels, -1, 1, random);
    for (std::size_t i = 0; i < channels * channels; ++i) {
      const double identity = i / channels == i % channels ? 1 : 0;
      mixture.covariances.push_back(variance * (identity + direction[i / channels] * direction[i % channels]));
    }
  }
  return mixture;
}

Posterior posterior(const Values& points, const Mixture& mixture) {
  const std::size_t n = mixture.channels();
  Posterior result;
  for (std::size_t first = 0; first < points.size(); first += n) {
    Values logs;
    for (std::size_t k = 0; k < mixture.components(); ++k) {
      Values offset(n);
      for (std::size_t i = 0; i < n; ++i) offset[i] = points[first + i] - mixture.means[k * n + i];
      const Matrix covariance = covariance_of(mixture, k);
      const double distance = std::inner_product(offset.begin(), offset.end(), covariance.solve(offset).begin(), 0.0);
      const double volume = covariance.log_determinant() + static_cast<double>(n) * std::log(2 * std::numbers::pi);
      logs.push_back(std::log(mixture.weights[k]) - (distance + volume) / 2);
    }
    const double largest = *std::max_element(logs.begin(), logs.end());
    double sum = 0;
    for (const double value : logs) sum += std::exp(value - largest);
    for (const double value : logs) result.responsibilities.push_back(std::exp(value - largest) / sum);
    result.log_densities.push_back(largest + std::log(sum));
  }
  return result;
}

Scene make_scene(const Grid& grid, std::size_t channels, std::size_t colours, double jump, Random& random) {
  Scene scene{grid, channels, {}, {}, {}};
  Values palette = uniform(colours * channels, 0.25, 0.75, random);
  for (std::size_t k = 0; k < colours; ++k) {
    palette[k * channels] = 0.2 + 0.6 * (static_cast<double>(k) + 0.5) / static_cast<double>(colours);
  }
  std::normal_distribution noise(0.0, 0.01);
  const std::size_t width = grid.shape().back();
  std::size_t colour = 0;
  for (std::size_t pixel = 0; pixel < grid.pixels(); ++pixel) {
    if (pixel % 2 == 0) colour = random() % colours;
    const double across = static_cast<double>(pixel % width) / static_cast<double>(width);
    const std::size_t row_start = pixel - pixel % width;
    const double down = static_cast<double>(row_start) / static_cast<double>(grid.pixels());
    scene.shading.push_back(0.05 * std::sin(4 * across + 2 * down) + (across < 0.5 ? -jump : jump) / 2);
    for (std::size_t i = 0; i < channels; ++i) {
      scene.unshaded.push_back(palette[colour * channels + i] + noise(random));
      scene.image.push_back(scene.unshaded.back() + scene.shading.back());
    }
  }
  return scene;
}

}  // namespace sfumato::test
