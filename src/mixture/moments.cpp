#include "mixture/moments.hpp"

#include <utility>

#include "mixture/gaussians.hpp"

namespace sfumato {

Moments::Moments(std::size_t channels, std::vector<double> centres)
    : channels_(channels), centres_(std::move(centres)), sums_(components() * size(channels)) {}

Mixture maximize(const Moments& moments, double min_variance) {
  const std::size_t components = moments.components();
  const std::size_t channels = moments.channels();
  Mixture mixture{std::vector<double>(components), std::vector<double>(components * channels),
                  std::vector<double>(components * channels * channels)};
  double total = 0;
  for (std::size_t k = 0; k < components; ++k) total += moments.empty(k) ? 0 : moments.count(k);

  for (std::size_t k = 0; k < components; ++k) {
    const double share = moments.empty(k) ? 0 : 1 / moments.count(k);
    mixture.weights[k] = moments.empty(k) ? 0 : moments.count(k) / total;
    double* covariance = &mixture.covariances[k * channels * channels];
    for (std::size_t i = 0; i < channels; ++i) {
      const double offset = moments.first(k, i) * share;
      mixture.means[k * channels + i] = moments.centre(k, i) + offset;
      for (std::size_t j = 0; j <= i; ++j) {
        covariance[i * channels + j] = covariance[j * channels + i] =
            (moments.second(k, i, j) - offset * moments.first(k, j)) * share;
      }
    }
  }
  floor_covariances(min_variance, mixture);
  return mixture;
}

}  // namespace sfumato
