// Gaussian mixtures of a table of points.
#include <nanobind/stl/vector.h>

#include "convert.hpp"
#include "module.hpp"
#include "unlocked.hpp"

namespace sfumato::python {
namespace {

nb::dict call_fit_mixture(nb::handle points, nb::handle initial_mixture, const nb::dict& given, nb::handle report) {
  const ImageView view = view_of("points", points);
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
  const ImageView view = view_of("points", points);
  const Mixture mixture = mixture_of(lists).value();
  const int threads = options_of<MixtureOptions>(given).threads;
  const auto evaluate = [&] { return evaluate_mixture(view, mixture, output, threads); };
  return array_of(run_unlocked(evaluate), output == MixtureOutput::responsibilities);
}

}  // namespace

void define_mixture(nb::module_& module) {
  const auto any = nb::arg();
  const auto or_none = nb::arg().none();
  module.attr("mixture_options") = dict_of(mixture_option_info());
  module.def("fit_mixture", call_fit_mixture, any, or_none, any, or_none);
  module.def("log_density", call_evaluate_mixture<MixtureOutput::log_density>);
  module.def("responsibilities", call_evaluate_mixture<MixtureOutput::responsibilities>);
  module.def("labels", call_evaluate_mixture<MixtureOutput::labels>);
}

}  // namespace sfumato::python
