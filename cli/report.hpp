// Reports in JSON: {"version", "options", "summary", "mixture", "clipped"}.
#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "command.hpp"
#include "sfumato/mixture.hpp"
#include "sfumato/summary.hpp"

namespace sfumato::cli {

struct Report {
  /// The values used.
  NamedOptions options;
  Summary summary;
  std::optional<Mixture> mixture;
  std::optional<std::size_t> clipped;
};

[[nodiscard]] std::string to_json(const Report& report);

/// From a report, or from a file that holds only its "mixture" object. Throws `FileError`.
[[nodiscard]] Mixture read_mixture(const std::string& path);

}  // namespace sfumato::cli
