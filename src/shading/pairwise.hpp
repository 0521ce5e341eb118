// A prior on the unshaded image: neighbours are equally bright, unless there is paint between them.
//
//   stiffness / 2 sum_edges plain (step in brightness - step in shading)^2 / spacing^2
//
// `plain` falls from 1 to 0 as the step in colour, or in unshaded brightness, passes its threshold.
#pragma once

#include <vector>

#include "core/plane.hpp"

namespace sfumato {

struct PairwiseOptions {
  /// Steps between neighbours that suggest paint.
  double colour_step = 1;
  /// Less on an image whose brightness is nearly everywhere level, as in a drawing.
  double brightness_step = 1;
};

class Pairwise {
 public:
  /// `colours` are the channels that steps in colour are measured on.
  Pairwise(Plane brightness, const std::vector<Plane>& colours, const Plane& weights, const PairwiseOptions& options);

  /// Weighs the edges at this shading, and adds the term's force.
  void update(const Plane& shading, double stiffness, Plane& force);
  /// The curvature of the term, as of the last update.
  [[nodiscard]] const EdgePlanes& edges() const { return edges_; }
  [[nodiscard]] double energy(const Plane& shading) const;

 private:
  [[nodiscard]] Plane unshaded(const Plane& shading) const;

  Plane brightness_;
  double brightness_step_;
  /// The lesser weight of each edge's ends, and its squared step in colour over the threshold's.
  EdgePlanes weights_;
  EdgePlanes colour_change_;
  EdgePlanes edges_;
};

}  // namespace sfumato
