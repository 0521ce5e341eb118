// From a command line to one job per input: where the outputs go, and carrying on after a failure.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "command.hpp"
#include "format.hpp"

namespace sfumato::cli {

/// What a further output holds, which decides its formats and its extension in a folder.
enum class Content { values, drawing, json };

struct Output {
  std::string path;
  /// The format that the user named. Unset for JSON, for a stream, and for a result that keeps its input's format.
  std::optional<Format> format;
  /// Whether the user named a folder, which may not exist yet.
  bool in_folder = false;
};

struct Job {
  std::string input;
  /// The input, after its place in the batch if there are several.
  std::string label;
  Output result;
  /// The further outputs that were asked for, by `FileFlag::name`.
  std::map<std::string, Output> extras;

  [[nodiscard]] const Output* extra(const std::string& name) const;
  /// The format of the result, given the one that the input turned out to have.
  [[nodiscard]] Format result_format(Format input_format) const;
  /// Makes the folders of a batch, and throws `FileError` if an output can't be written.
  void prepare_outputs() const;
};

/// `extras` names the file flags that are further outputs; the rest are inputs that all jobs share. Throws
/// `UsageError` if an output has no known format, or is the same file as an input or another output.
[[nodiscard]] std::vector<Job> plan_jobs(const Arguments& arguments, const std::map<std::string, Content>& extras);

/// Runs every job, prints one line for each that fails, and returns the exit status.
[[nodiscard]] int run_jobs(const std::vector<Job>& jobs, const Arguments& arguments,
                           const std::function<void(const Job&)>& run);

}  // namespace sfumato::cli
