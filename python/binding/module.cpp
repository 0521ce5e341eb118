// sfumato._core: the library's functions, for the package to wrap. _core.pyi gives their types.
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "convert.hpp"
#include "unlocked.hpp"

namespace sfumato::python {
namespace {

nb::dict call_unshade(nb::handle image, std::size_t axes, const std::vector<double>& spacing, const nb::dict& arrays,
                      nb::handle initial_mixture, const nb::dict& given, nb::handle report) {
  const ImageView view = view_of("image", image, axes, spacing);
  const auto options = options_of<UnshadeOptions>(given);
  const auto array = [&](const char* name) -> std::optional<ImageView> {
    if (!arrays.contains(name)) return std::nullopt;
    return view_of(name, arrays[name], axes);
  };
  UnshadeInputs inputs;
  inputs.mask = array("mask");
  inputs.initial_shading = array("initial_shading");
  inputs.initial_mixture = mixture_of(initial_mixture);

  const UnshadeResult result =
      run_unlocked(report, [&](const ProgressCallback& progress) { return unshade(view, options, inputs, progress); });
  nb::dict entries;
  entries["image"] = array_of(result.image, true);
  entries["field"] = dict_of(result.field);
  entries["mixture"] = dict_of(result.mixture);
  entries["palette"] = palette(result);
  entries["summary"] = dict_of(result.summary);
  entries["options"] = dict_of(result.options, unshade_option_info());
  entries["clipped"] = result.clipped;
  return entries;
}

nb::object call_render_shading(const nb::dict& given, const std::vector<std::size_t>& shape, int threads) {
  const Field field = field_of(given);
  return array_of(run_unlocked(nb::none(), [&](const auto&) { return render_shading(field, Grid(shape), threads); }));
}

nb::dict call_fit_mixture(nb::handle points, nb::handle initial_mixture, const nb::dict& given, nb::handle report) {
  const ImageView view = view_of("points", points, 1);
  const auto options = options_of<MixtureOptions>(given);
  const std::optional<Mixture> start = mixture_of(initial_mixture);
  const MixtureResult result = run_unlocked(
      report, [&](const ProgressCallback& progress) { return fit_mixture(view, options, start, progress); });
  nb::dict entries;
  entries["mixture"] = dict_of(result.mixture);
  entries["summary"] = dict_of(result.summary);
  return entries;
}

template <MixtureOutput output>
nb::object call_evaluate_mixture(nb::handle points, nb::handle lists, const nb::dict& given) {
  const ImageView view = view_of("points", points, 1);
  const Mixture mixture = mixture_of(lists).value();
  const int threads = options_of<MixtureOptions>(given).threads;
  const auto evaluate = [&](const auto&) { return evaluate_mixture(view, mixture, output, threads); };
  return array_of(run_unlocked(nb::none(), evaluate), output == MixtureOutput::responsibilities);
}

void define(nb::module_& module) {
  const auto any = nb::arg();
  const auto or_none = nb::arg().none();
  module.attr("version") = version();
  module.attr("unshade_options") = dict_of(unshade_option_info());
  module.attr("mixture_options") = dict_of(mixture_option_info());
  module.def("unshade", call_unshade, any, any, any, any, or_none, any, or_none);
  module.def("render_shading", call_render_shading);
  module.def("fit_mixture", call_fit_mixture, any, or_none, any, or_none);
  module.def("log_density", call_evaluate_mixture<MixtureOutput::log_density>);
  module.def("responsibilities", call_evaluate_mixture<MixtureOutput::responsibilities>);
  module.def("labels", call_evaluate_mixture<MixtureOutput::labels>);
}

}  // namespace
}  // namespace sfumato::python

NB_MODULE(_core, module) {
  sfumato::python::define(module);
}
