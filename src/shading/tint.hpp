// The colour of the light: for each channel, an addition to the shading. The additions sum to zero.
//
// It is measured against the mean colour of each region, not against the components, which could otherwise split into
// a lit and a shadowed colour and keep the cast.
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

  /// With no mixture yet: against the mean colour of the whole image.
  void start(const Plane& shadows, Monitor& monitor);
  void update(const Fractions& responsibilities, const Mixture& mixture, const RegionMap& regions, const Plane& shadows,
              Monitor& monitor);

  [[nodiscard]] const std::vector<Plane>& planes() const { return planes_; }

 private:
  /// `expected` gives the surface's own distance from grey in a channel, or nothing if that is the same everywhere.
  void fit(const Plane& weights, const std::function<Plane(std::size_t)>& expected, const Plane& shadows,
           Monitor& monitor);

  Samples& samples_;
  TintOptions options_;
  std::vector<Plane> planes_;
  ConjugateGradients solver_;
};

}  // namespace sfumato
