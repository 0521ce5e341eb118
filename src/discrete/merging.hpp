// Regions by average linkage: the two neighbours with the weakest mean boundary merge, until every boundary is strong.
// Since whole boundaries are judged, a gap in an edge doesn't let one region leak into the next.
#pragma once

#include <cstddef>

#include "core/plane.hpp"

namespace sfumato {

struct Regions {
  /// From 0 to `count` - 1 at each pixel.
  Plane labels;
  std::size_t count = 0;
};

/// `strengths` are those of the edges, and not negative. The layout has under 2^24 pixels.
[[nodiscard]] Regions merge_regions(const EdgePlanes& strengths, float threshold);

}  // namespace sfumato
