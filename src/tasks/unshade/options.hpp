#pragma once

#include "sfumato/field.hpp"
#include "sfumato/unshade.hpp"

namespace sfumato {

/// Throws `InvalidArgument` if a value is out of range.
void validate(const ApplyOptions& options);

}  // namespace sfumato
