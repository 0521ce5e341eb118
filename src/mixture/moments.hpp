// The sufficient statistics of a mixture, and the M-step: equations (12), (17) and (18) of the paper.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "sfumato/mixture.hpp"

namespace sfumato {

/// For each component, sums over its share of the points of 1, d and d d', where d is the point less a centre near
/// the component's mean. Centring keeps tight components precise.
class Moments {
 public:
  /// All sums zero. `centres` is components x channels.
  Moments(std::size_t channels, std::vector<double> centres);

  /// Values per component: the count, the first moments, then the lower triangle of the second moments by rows.
  [[nodiscard]] static constexpr std::size_t size(std::size_t channels) { return (channels + 1) * (channels + 2) / 2; }

  [[nodiscard]] std::size_t channels() const { return channels_; }
  [[nodiscard]] std::size_t components() const { return centres_.size() / channels_; }
  [[nodiscard]] std::span<double> sums() { return sums_; }
  [[nodiscard]] double centre(std::size_t k, std::size_t i) const { return centres_[k * channels_ + i]; }

  [[nodiscard]] double& count(std::size_t k) { return sums_[k * size(channels_)]; }
  [[nodiscard]] double count(std::size_t k) const { return sums_[k * size(channels_)]; }
  [[nodiscard]] double& first(std::size_t k, std::size_t i) { return sums_[k * size(channels_) + 1 + i]; }
  [[nodiscard]] double first(std::size_t k, std::size_t i) const { return sums_[k * size(channels_) + 1 + i]; }
  /// Needs j <= i.
  [[nodiscard]] double& second(std::size_t k, std::size_t i, std::size_t j) { return sums_[second_index(k, i, j)]; }
  [[nodiscard]] double second(std::size_t k, std::size_t i, std::size_t j) const {
    return sums_[second_index(k, i, j)];
  }

  /// Too small a share of the points to estimate anything from.
  [[nodiscard]] bool empty(std::size_t k) const { return count(k) < 1e-6; }

 private:
  [[nodiscard]] std::size_t second_index(std::size_t k, std::size_t i, std::size_t j) const {
    return k * size(channels_) + 1 + channels_ + i * (i + 1) / 2 + j;
  }

  std::size_t channels_;
  std::vector<double> centres_;
  std::vector<double> sums_;
};

/// The likeliest mixture whose variances are all at least `min_variance`. An empty component stays in its place with
/// no weight, since moving it could raise the energy.
[[nodiscard]] Mixture maximize(const Moments& moments, double min_variance);

}  // namespace sfumato
