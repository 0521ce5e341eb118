// Between Python's objects and the library's. Results cross as dicts, from which the package makes its classes.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/variant.h>

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "sfumato/sfumato.hpp"

namespace sfumato::python {

namespace nb = nanobind;

/// A NumPy array in the machine's byte order, whose last axis is channels. The view lasts as long as the array.
[[nodiscard]] ImageView view_of(const std::string& name, nb::handle array, const std::vector<double>& spacing = {});
/// The view of the array under that name, if there is one.
[[nodiscard]] std::optional<ImageView> find_view(const nb::dict& arrays, const char* name);

/// Shares the image's samples.
[[nodiscard]] nb::object array_of(Image image, bool with_channel_axis = false);

/// From None, or from flat lists of the weights, means and covariances.
[[nodiscard]] std::optional<Mixture> mixture_of(nb::handle lists);

[[nodiscard]] nb::dict dict_of(const Mixture& mixture);
[[nodiscard]] nb::dict dict_of(const Summary& summary);
/// From each option's name to the rest of its `OptionInfo`.
[[nodiscard]] nb::dict dict_of(std::span<const OptionInfo> table);

[[nodiscard]] OptionValue option_value_of(const std::string& name, nb::handle value);

template <class Options>
[[nodiscard]] Options options_of(const nb::dict& given) {
  Options options;
  for (const auto [key, value] : given) {
    const auto name = nb::cast<std::string>(key);
    set_option(options, name, option_value_of(name, value));
  }
  return options;
}

template <class Options>
[[nodiscard]] nb::dict dict_of(const Options& options, std::span<const OptionInfo> table) {
  nb::dict values;
  for (const OptionInfo& info : table) values[info.name.c_str()] = get_option(options, info.name);
  return values;
}

}  // namespace sfumato::python
