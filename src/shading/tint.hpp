// The colour of the light: for each channel, an addition to the shading. The additions sum to zero.
//
// It is measured against the mean colour of each region, not against the components, which could otherwise split into
// a lit and a shadowed colour and keep the cast.
#pragma once

#include <optional>
#include <vector>

#include "continuous/conjugate_gradients.hpp"
#include "core/samples.hpp"
#include "sfumato/mixture.hpp"
#include "shading/labels.hpp"

namespace sfumato {

struct TintOptions {
  /// Whether shadows have a colour, in proportion to their depth.
  bool follows_shadows = false;
  /// If set, the rest is smoothed over this length, in the units of the spacing. Otherwise there is no rest.
  std::optional<double> length{};
};

class Tint {
 public:
  /// Takes the tint off `samples`, now and at each update. `start` has a plane for each channel, or none.
  Tint(Samples& samples, const TintOptions& options, std::vector<Plane> start);

  void update(const Fractions& responsibilities, const Mixture& mixture, const RegionMap& regions, const Plane& shadows,
              Monitor& monitor);

  [[nodiscard]] const std::vector<Plane>& planes() const { return planes_; }

 private:
  Samples& samples_;
  TintOptions options_;
  std::vector<Plane> planes_;
  std::optional<ConjugateGradients> solver_;
};

}  // namespace sfumato
