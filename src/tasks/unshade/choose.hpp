// Picks a preset from the data.
#pragma once

#include <optional>

#include "tasks/unshade/observation.hpp"

namespace sfumato {

/// What the image's axes, type and mask decide alone: nothing for an ordinary picture.
[[nodiscard]] std::optional<Preset> preset_by_form(const ImageView& image, const UnshadeOptions& options,
                                                   const UnshadeInputs& inputs, bool frames);

/// Document, texture, photo or, for linear grey, microscopy, from an observation made with the document preset's
/// settings.
[[nodiscard]] Preset preset_by_content(const Observation& observation, const UnshadeSettings& settings);

}  // namespace sfumato
