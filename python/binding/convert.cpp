#include "convert.hpp"

#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <string_view>
#include <utility>

namespace sfumato::python {
namespace {

using namespace std::string_view_literals;

// Each in the order of its enumeration.
constexpr std::array option_type_names{"bool"sv, "int"sv, "float"sv, "str"sv};
constexpr std::array dtypes{nb::dtype<std::uint8_t>(),  nb::dtype<std::int8_t>(),   nb::dtype<std::uint16_t>(),
                            nb::dtype<std::int16_t>(),  nb::dtype<std::uint32_t>(), nb::dtype<std::int32_t>(),
                            nb::dtype<std::uint64_t>(), nb::dtype<std::int64_t>(),  nb::dtype<float>(),
                            nb::dtype<double>()};

// The format is as in Python's struct module, where unsigned integers and nothing else of ours are capitals.
SampleType sample_type_of(const std::string& name, const Py_buffer& buffer) {
  using Code = nb::dlpack::dtype_code;
  const char letter = std::string_view(buffer.format).back();
  const Code code = letter == 'f' || letter == 'd' ? Code::Float : letter >= 'a' ? Code::Int : Code::UInt;
  const nb::dlpack::dtype dtype{static_cast<std::uint8_t>(code), static_cast<std::uint8_t>(8 * buffer.itemsize), 1};
  const auto* found = std::find(dtypes.begin(), dtypes.end(), dtype);
  if (found == dtypes.end()) throw InvalidArgument(name, "has a type of sample that isn't supported");
  return static_cast<SampleType>(found - dtypes.begin());
}

Grid grid_of(const std::string& name, std::vector<std::size_t> shape, const std::vector<double>& spacing) {
  try {
    return Grid(std::move(shape), spacing);
  } catch (const InvalidArgument& error) {
    // A grid calls whatever it measures "image".
    throw InvalidArgument(error.argument() == "image" ? name : error.argument(), error.reason());
  }
}

}  // namespace

// Through the buffer protocol, since nb::ndarray counts strides in samples and a record's fields need bytes.
ImageView view_of(const std::string& name, nb::handle array, const std::vector<double>& spacing) {
  const nb::memoryview memory(array);
  const Py_buffer& buffer = *PyMemoryView_GET_BUFFER(memory.ptr());
  if (buffer.ndim == 0) throw InvalidArgument(name, "must be an array, not a number");
  const int axes = buffer.ndim - 1;
  ImageView view;
  view.channels = static_cast<std::size_t>(buffer.shape[axes]);
  view.channel_stride = buffer.strides[axes];
  view.data = buffer.buf;
  view.type = sample_type_of(name, buffer);
  view.grid = grid_of(name, {buffer.shape, buffer.shape + axes}, spacing);
  std::copy_n(buffer.strides, view.grid.axes(), view.strides.begin());
  return view;
}

std::optional<ImageView> find_view(const nb::dict& arrays, const char* name) {
  if (!arrays.contains(name)) return std::nullopt;
  return view_of(name, arrays[name]);
}

nb::object array_of(Image image, bool with_channel_axis) {
  std::vector<std::size_t> shape = image.grid().shape();
  if (with_channel_axis) shape.push_back(image.channels());
  auto* kept = new Image(std::move(image));
  const nb::capsule owner(kept, [](void* pointer) noexcept { delete static_cast<Image*>(pointer); });
  const nb::dlpack::dtype dtype = dtypes[static_cast<std::size_t>(kept->type())];
  return nb::ndarray<nb::numpy>(kept->data(), shape.size(), shape.data(), owner, nullptr, dtype).cast();
}

std::optional<Mixture> mixture_of(nb::handle lists) {
  if (lists.is_none()) return std::nullopt;
  const auto parts = nb::cast<std::array<std::vector<double>, 3>>(lists);
  return Mixture{parts[0], parts[1], parts[2]};
}

nb::dict dict_of(const Mixture& mixture) {
  nb::dict entries;
  entries["weights"] = mixture.weights;
  entries["means"] = mixture.means;
  entries["covariances"] = mixture.covariances;
  return entries;
}

nb::dict dict_of(const Summary& summary) {
  nb::dict entries;
  entries["energy"] = summary.energy;
  entries["energies"] = summary.energies;
  entries["lower_bound"] = summary.lower_bound;
  entries["iterations"] = summary.iterations;
  entries["stop_reason"] = to_string(summary.stop_reason);
  entries["seconds"] = summary.seconds;
  return entries;
}

nb::dict dict_of(std::span<const OptionInfo> table) {
  nb::dict entries;
  for (const OptionInfo& info : table) {
    nb::dict entry;
    entry["help"] = info.help;
    entry["type"] = option_type_names[static_cast<std::size_t>(info.type)];
    entry["allowed"] = info.allowed;
    entry["choices"] = info.choices;
    entries[info.name.c_str()] = entry;
  }
  return entries;
}

OptionValue option_value_of(const std::string& name, nb::handle value) {
  OptionValue converted;
  if (value.is_none() || nb::try_cast(value, converted, false)) return converted;
  throw nb::type_error((name + " can't be this " + nb::inst_name(value).c_str()).c_str());
}

}  // namespace sfumato::python
