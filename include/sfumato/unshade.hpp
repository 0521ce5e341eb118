// Removes uneven light by estimating a colour mixture and a shading field h together:
//
//   minimise  -sum_pixels log sum_k weight_k N(I - h; mean_k, covariance_k)  +  gamma / 2 sum_pixels |grad h|^p
//
// with p = 2 (quadratic prior) or 1 (total variation). I is the logarithm of linear light under the multiplicative
// model. Under the additive one it is the values themselves, integers divided by their type's largest value.
//
// A. Shekhovtsov and V. Hlavac, "Joint Image GMM and Shading MAP Estimation", CTU-CMP-2010-03.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "sfumato/field.hpp"
#include "sfumato/image.hpp"
#include "sfumato/mixture.hpp"
#include "sfumato/option.hpp"
#include "sfumato/summary.hpp"

namespace sfumato {

enum class Preset {
  automatic,  ///< "auto": multiplicative shading, started from a blur and fitted on a reduced image.
  paper,      ///< Additive shading at full resolution, started from zero.
};

enum class Prior { quadratic, tv };

enum class TvSolver {
  primal,  ///< The paper's Algorithm 2P: reweighted least squares.
  dual,    ///< Its Algorithm 2D, solved to a duality gap. Starts from 2P unless given a shading.
};

/// The preset fills in whatever is unset. `unshade_option_info()` gives each option's meaning and range.
struct UnshadeOptions {
  Preset preset = Preset::automatic;
  std::optional<Prior> prior;
  std::optional<TvSolver> tv_solver;
  /// Give `scale` or `gamma`, not both.
  std::optional<double> scale;
  std::optional<double> gamma;
  std::optional<int> components;
  std::optional<double> min_variance;
  std::optional<double> epsilon;
  std::optional<Transfer> transfer;
  /// Whether the last channel is alpha: it is copied, and pixels where it is 0 are left out of the fit. If unset,
  /// the last of four channels is.
  std::optional<bool> alpha;
  std::optional<int> max_iterations;
  std::optional<double> tolerance;
  int threads = 0;
  std::int64_t seed = 0;
};

[[nodiscard]] std::span<const OptionInfo> unshade_option_info();
/// Throws `InvalidArgument` for an unknown name, or a value of the wrong type or out of range.
void set_option(UnshadeOptions& options, std::string_view name, const OptionValue& value);
[[nodiscard]] OptionValue get_option(const UnshadeOptions& options, std::string_view name);
/// Throws `InvalidArgument` if a value is out of range or two options conflict. `unshade` calls this first.
void validate(const UnshadeOptions& options);

/// Further inputs. Views have the image's shape and one channel.
struct UnshadeInputs {
  /// The fit sees only the pixels where this is nonzero. The correction applies everywhere.
  std::optional<ImageView> mask;
  /// In the form that `render_shading` gives.
  std::optional<ImageView> initial_shading;
  /// In the form of `UnshadeResult::mixture`. It sets the number of components.
  std::optional<Mixture> initial_mixture;
};

struct UnshadeResult {
  /// The input's shape, type and units.
  Image image;
  Field field;
  /// The colours of the unshaded image, in the units of I above.
  Mixture mixture;
  Summary summary;
  /// The values used. `gamma` is always set, and `scale` too if `gamma` came from it.
  UnshadeOptions options;
  /// Samples of `image` that fell outside their integer type's range and were set to its nearest end.
  std::size_t clipped = 0;
};

/// Pixels that aren't finite are left out of the fit. The result has the same bits for any number of threads.
[[nodiscard]] UnshadeResult unshade(const ImageView& image, const UnshadeOptions& options = {},
                                    const UnshadeInputs& inputs = {}, const ProgressCallback& progress = {});

/// The colour of each component of `result.mixture` as `result.image` stores it (components x colour channels,
/// row-major), for drawing a palette.
[[nodiscard]] std::vector<double> palette(const UnshadeResult& result);

}  // namespace sfumato
