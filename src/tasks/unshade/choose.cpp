#include "tasks/unshade/choose.hpp"

namespace sfumato {

std::optional<Preset> preset_by_form(const ImageView& image, const UnshadeOptions& options,
                                     const UnshadeInputs& inputs) {
  const std::size_t colours = colour_channels(image, options.alpha.value_or(image.channels == 4));
  const bool picture = options.transfer.value_or(usual_transfer(image.type, colours)) == Transfer::srgb;
  if (Layout(image.grid).axes() == 3) return colours == 1 ? Preset::mri : Preset::microscopy;
  if (colours == 3 || (colours == 1 && picture)) return std::nullopt;
  return colours == 1 && inputs.mask ? Preset::mri : Preset::microscopy;
}

Preset preset_by_content(const Observation&, const UnshadeSettings&) {
  return Preset::document;
}

}  // namespace sfumato
