// The colour of the light: for each channel, an addition to the shading. The additions sum to zero.
//
// The shadows' colour is measured against the mean colour of each region, since components could otherwise split into a
// lit and a shadowed colour and keep the cast. The rest is measured against the components, so that a large patch of
// another colour isn't taken for light.
#pragma once

#include <functional>
#include <vector>

#include "continuous/conjugate_gradients.hpp"
#include "core/samples.hpp"
#include "sfumato/mixture.hpp"
#include "shading/labels.hpp"

namespace sfumato {

struct TintOptions {
  /// Whether shadows have a colour, in proportion to their depth.
  bool follows_shadows = false;
  /// The rest is smoothed over this length, in the units of the spacing.
  double length = 1;
};

class Tint {
 public:
  /// Takes the tint off `samples`, now and at each update. `start` has a plane for each channel, or none.
  Tint(Samples& samples, const TintOptions& options, std::vector<Plane> start);

  /// With no mixture yet: only the shadows' colour.
  void start(const Plane& shadows, Monitor& monitor);
  void update(const Fractions& responsibilities, const Mixture& mixture, const RegionMap& regions, const Plane& shadows,
              Monitor& monitor);

  [[nodiscard]] const std::vector<Plane>& planes() const { return planes_; }

 private:
  /// The surface's own distance from grey in a channel: that of each pixel's region, or of its components.
  using Expected = std::function<Plane(std::size_t channel, bool of_region)>;

  void fit(const Plane& weights, const Expected& expected, const Plane& shadows, Monitor& monitor);

  Samples& samples_;
  TintOptions options_;
  std::vector<Plane> planes_;
  ConjugateGradients solver_;
};

}  // namespace sfumato
