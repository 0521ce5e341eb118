// Finds the regions of a page whose ink has been closed over: the paper, and each box of flat colour.
//
// Print has sharp edges and shadows have soft ones, so regions merge across whatever is soft. The brightest large
// region is the paper. Another is flat if it differs from its known neighbours by the same amount all along its border.
// The rest, such as pictures, count as paper that isn't sure, and the fit rejects them as outliers.
#pragma once

#include <vector>

#include "core/samples.hpp"
#include "shading/labels.hpp"

namespace sfumato {

struct PrintedRegions {
  /// Region 0 is the paper.
  RegionMap map;
  /// The samples less their region's difference from the paper: the light, up to a constant, wherever `map.sure` is.
  std::vector<Plane> light;
};

[[nodiscard]] PrintedRegions find_printed_regions(const Samples& surface);

}  // namespace sfumato
