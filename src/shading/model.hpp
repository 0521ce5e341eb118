// The whole model: the paper's mixture and shading, with whichever further terms the options turn on. Everything is in
// the samples' units.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/monitor.hpp"
#include "core/samples.hpp"
#include "sfumato/unshade.hpp"
#include "shading/fit.hpp"
#include "shading/labels.hpp"
#include "shading/layers.hpp"
#include "shading/tint.hpp"

namespace sfumato {

struct ModelOptions {
  LayerOptions layers;
  LabelOptions labels;
  std::optional<TintOptions> tint;
  TvSolver tv_solver = TvSolver::primal;
  /// Whether the dual solver starts from some steps of the primal one.
  bool warm_up = true;
  /// For each region.
  std::size_t components = 1;
  double min_variance = 0;
  double tolerance = 0;
  std::int64_t seed = 0;
};

struct Model {
  /// The fit takes the tint off them.
  Samples samples;
  RegionMap regions{};
  std::optional<Pairwise> pairwise{};
  /// The start, then the result. An empty mixture is seeded from the samples.
  ShadingState state{};
  /// A plane for each channel, or none.
  std::vector<Plane> tint{};
  /// As last used.
  double gamma = 0;
};

/// There must be a sample. The shading ends with a mean of zero; in each region, if it may jump between them.
///
/// With none of the further terms this runs the paper's algorithms, and the energy never rises. With any, weights
/// follow the fit, and it stops when a step moves the shading by less than the tolerance is worth.
void fit_model(const ModelOptions& options, Model& model, Monitor& monitor);

}  // namespace sfumato
