#pragma once

#include "sfumato/field.hpp"

namespace sfumato {

/// Throws `InvalidArgument` unless the field's images are of the types and channels that it documents.
void check_field(const Field& field);

}  // namespace sfumato
