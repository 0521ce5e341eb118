// Gaussian mixtures with full covariances, fitted by expectation maximisation.
//
// The energy is -sum_points log sum_k weight_k N(point; mean_k, covariance_k). Each pixel of a view is a point and
// its channels are the coordinates, so a table of points is a view with one axis.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "sfumato/image.hpp"
#include "sfumato/option.hpp"
#include "sfumato/summary.hpp"

namespace sfumato {

struct Mixture {
  /// One per component; they sum to 1.
  std::vector<double> weights;
  /// Components x channels, row-major.
  std::vector<double> means;
  /// Components x channels x channels, row-major.
  std::vector<double> covariances;

  [[nodiscard]] std::size_t components() const { return weights.size(); }
  [[nodiscard]] std::size_t channels() const { return weights.empty() ? 0 : means.size() / weights.size(); }
};

/// `mixture_option_info()` gives each option's meaning and range.
struct MixtureOptions {
  int components = 1;
  double min_variance = 1e-6;
  int max_iterations = 100;
  double tolerance = 1e-3;
  int threads = 0;
  std::int64_t seed = 0;
};

[[nodiscard]] std::span<const OptionInfo> mixture_option_info();
/// Throws `InvalidArgument` for an unknown name, or a value of the wrong type or out of range.
void set_option(MixtureOptions& options, std::string_view name, const OptionValue& value);
[[nodiscard]] OptionValue get_option(const MixtureOptions& options, std::string_view name);

struct MixtureResult {
  Mixture mixture;
  Summary summary;
};

/// Starts from `initial_mixture`, which then sets the number of components, or else from seeded k-means++.
/// Every point must be finite.
[[nodiscard]] MixtureResult fit_mixture(const ImageView& points, const MixtureOptions& options = {},
                                        const std::optional<Mixture>& initial_mixture = {},
                                        const ProgressCallback& progress = {});

/// What `evaluate_mixture` gives for each point.
enum class MixtureOutput {
  log_density,       ///< float64, one channel.
  responsibilities,  ///< float32, a channel per component.
  labels,            ///< int32, one channel: the index of the likeliest component.
};

[[nodiscard]] Image evaluate_mixture(const ImageView& points, const Mixture& mixture, MixtureOutput output,
                                     int threads = 0);

}  // namespace sfumato
