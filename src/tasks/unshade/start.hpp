// Sets up the model: what the mixture is fitted to, the regions, and where the shading starts.
#pragma once

#include "core/monitor.hpp"
#include "shading/model.hpp"
#include "tasks/unshade/presets.hpp"

namespace sfumato {

/// Takes the weight from what is darker than Otsu's threshold: the air around a scanned body.
void keep_foreground(Samples& samples);

/// Keeps the more solid half of the samples, which leaves out the scalp and other thin parts.
void keep_core(Samples& samples);

/// Takes most of the weight from the pixels with the steepest brightness.
void avoid_edges(Samples& samples);

/// One channel's surface, as the preset names it.
[[nodiscard]] Plane take_surface(const UnshadeSettings& settings, const Plane& channel, const Plane& weights);
[[nodiscard]] double surface_radius(const UnshadeSettings& settings, const Layout& layout);

/// How much the brightness varies between patches a thirtieth of the image wide, where 1 is a usual texture.
[[nodiscard]] double grain_of(const Samples& samples, const Grid& grid);

[[nodiscard]] RegionMap load_regions(const ImageView& regions, const Grid& grid);

/// A caller's shading, in the samples' units. `unit` is one of those in the caller's, under the additive model.
[[nodiscard]] std::vector<Plane> load_shading(const ImageView& given, const Grid& grid, ShadingModel model,
                                              double unit);

/// Sets the model's shading and tint as the preset says. On a page with no regions given, it also finds them.
void start(const UnshadeSettings& settings, const ModelOptions& options, bool find_regions, Model& model,
           Monitor& monitor);

}  // namespace sfumato
