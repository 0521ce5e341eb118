// Reports in JSON: {"version", "options", "summary", "mixture"}, and then some counts.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "command.hpp"
#include "sfumato/mixture.hpp"
#include "sfumato/summary.hpp"

namespace sfumato::cli {

struct Report {
  /// The values used.
  NamedOptions options;
  Summary summary;
  std::optional<Mixture> mixture;
  /// Such as "clipped".
  std::vector<std::pair<std::string, std::size_t>> counts;
};

[[nodiscard]] std::string to_json(const Report& report);

/// From a report, or from a file that holds only its "mixture" object. Throws `FileError`.
[[nodiscard]] Mixture read_mixture(const std::string& path);

}  // namespace sfumato::cli
