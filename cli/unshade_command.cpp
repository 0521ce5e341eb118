// sfumato unshade IN... -o OUT
#include <fmt/core.h>

#include <optional>
#include <string>

#include "batch.hpp"
#include "command.hpp"
#include "failure.hpp"
#include "figure.hpp"
#include "output_file.hpp"
#include "picture.hpp"
#include "preview.hpp"
#include "report.hpp"
#include "sfumato/unshade.hpp"
#include "terminal.hpp"
#include "vips_file.hpp"

namespace sfumato::cli {
namespace {

// What all inputs share. It is read once.
struct Setup {
  UnshadeOptions options;
  std::optional<Picture> mask;
  std::optional<Picture> initial_shading;
  std::optional<Mixture> initial_mixture;
};

Picture read_shading(const std::string& path) {
  Picture shading = read_picture(path);
  const SampleType type = shading.pixels.type();
  // The 8-bit form of a shading has lost its scale.
  if (shading.pixels.channels() != 1 || (type != SampleType::float32 && type != SampleType::float64)) {
    throw FileError(path, "a shading must have one channel of floats, as --shading writes to TIFF and NIfTI");
  }
  return shading;
}

UnshadeInputs inputs_for(const Picture& input, const Setup& setup, const Arguments& arguments) {
  UnshadeInputs inputs;
  if (setup.mask) inputs.mask = library_view(*setup.mask, arguments.files.at("mask"), input);
  if (setup.initial_shading) {
    inputs.initial_shading = library_view(*setup.initial_shading, arguments.files.at("initial_shading"), input);
  }
  inputs.initial_mixture = setup.initial_mixture;
  return inputs;
}

Format shading_format(const Output& output) {
  return output.format.value_or(Format::tiff);
}
Format figure_format(const Output& output) {
  return output.format.value_or(Format::png);
}

void check_outputs(const Job& job, const Picture& input) {
  check_holds(job.result_format(input.format), input.layout(), job.result.path);
  if (const Output* shading = job.extra("shading")) {
    check_holds(shading_format(*shading), {.extent = input.layout().extent}, shading->path);
  }
  if (const Output* figure = job.extra("figure")) {
    check_holds(figure_format(*figure), {.extent = {}, .channels = 3}, figure->path);
  }
  job.prepare_outputs();
}

Report report_of(const UnshadeResult& result) {
  Report report{{}, result.summary, result.mixture, result.clipped};
  for (const OptionInfo& info : unshade_option_info()) {
    report.options.emplace_back(info.name, get_option(result.options, info.name));
  }
  return report;
}

void write_outputs(const Job& job, const Picture& input, const UnshadeResult& result) {
  std::optional<OutputFile> result_file;
  std::optional<OutputFile> shading_file;
  std::optional<OutputFile> figure_file;
  std::optional<OutputFile> report_file;

  const Picture output = with_pixels(input, result.image);
  write_picture(output, job.result_format(input.format), result_file.emplace(job.result.path));

  Picture shading;
  if (job.extra("shading") != nullptr || job.extra("figure") != nullptr) {
    shading = map_over(input, render_shading(result.field, result.image.grid(), result.options.threads));
  }
  if (const Output* figure = job.extra("figure")) {
    write_picture(draw_figure(input, shading, output, result), figure_format(*figure),
                  figure_file.emplace(figure->path));
  }
  if (const Output* target = job.extra("shading")) {
    if (!holds_floats(shading_format(*target))) shading.pixels = viewable_shading(shading.pixels, result.field.model);
    write_picture(shading, shading_format(*target), shading_file.emplace(target->path));
  }
  if (const Output* report = job.extra("report")) report_file.emplace(report->path).write(to_json(report_of(result)));

  // The result comes last, because it may replace the input.
  OutputFile::commit({&shading_file, &figure_file, &report_file, &result_file});
}

void run_job(const Job& job, const Setup& setup, const Arguments& arguments) {
  ProgressBar bar(job.label, arguments.quiet);
  const Picture input = read_picture(job.input);
  const UnshadeInputs inputs = inputs_for(input, setup, arguments);
  check_outputs(job, input);

  UnshadeOptions options = setup.options;
  options.alpha = options.alpha.value_or(input.alpha);
  const UnshadeResult result = unshade(library_view(input), options, inputs, bar.callback());

  write_outputs(job, input, result);
  bar.finish(describe(result.summary) +
             (result.clipped > 0 ? fmt::format(", {} samples clipped", result.clipped) : ""));
}

int run(const Arguments& arguments) {
  Setup setup;
  for (const auto& [name, value] : arguments.options) set_option(setup.options, name, value);
  validate(setup.options);
  const std::vector<Job> jobs =
      plan_jobs(arguments, {{"shading", Content::values}, {"figure", Content::drawing}, {"report", Content::json}});

  limit_vips_threads(setup.options.threads);
  if (const auto path = arguments.file("mask")) setup.mask = read_mask(*path);
  if (const auto path = arguments.file("initial_shading")) setup.initial_shading = read_shading(*path);
  if (const auto path = arguments.file("initial_mixture")) setup.initial_mixture = read_mixture(*path);
  return run_jobs(jobs, arguments, [&](const Job& job) { run_job(job, setup, arguments); });
}

}  // namespace

Command unshade_command() {
  return {
      .name = "unshade",
      .summary = "Estimate the shading of pictures or volumes, and take it out.",
      .examples = R"(Examples:
  sfumato unshade page.jpg -o even.png
  sfumato unshade page.jpg -o even.png --figure figure.png --report report.json
  sfumato unshade photos/*.jpg -o even/
  sfumato unshade head.nii.gz -o even.nii.gz --mask brain.nii.gz --shading bias.nii.gz
  sfumato unshade wall.png -o even.png --preset paper --prior tv)",
      .files = {{"mask", "PICTURE", "Fit only where this is nonzero. The correction applies everywhere."},
                {"initial_shading", "PICTURE", "Start from this shading: a float TIFF or NIfTI file."},
                {"initial_mixture", "JSON", "Start from this mixture: a report, or its mixture object."},
                {"shading", "PICTURE", "Save the shading: exact in TIFF and NIfTI, else as 8-bit grey."},
                {"figure", "PICTURE", "Draw the input, shading, result, palette and energy curve."},
                {"report", "JSON", "Save the options used, the energies and the mixture."}},
      .options = unshade_option_info(),
      .run = run,
  };
}

}  // namespace sfumato::cli
