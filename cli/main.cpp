// Parses the command line and runs the command that it names.
#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <cstdint>
#include <new>
#include <sstream>
#include <string>
#include <vector>

#include "command.hpp"
#include "failure.hpp"
#include "output_file.hpp"
#include "sfumato/error.hpp"
#include "sfumato/version.hpp"
#include "terminal.hpp"

namespace sfumato::cli {
namespace {

constexpr std::size_t help_indent = 30;
constexpr std::size_t help_width = 100;

std::string wrapped(const std::string& text) {
  std::istringstream words(text);
  std::string lines;
  std::size_t line_start = 0;
  for (std::string word; words >> word; lines += word) {
    if (lines.empty()) continue;
    const bool fits = help_indent + lines.size() - line_start + word.size() < help_width;
    lines += fits ? ' ' : '\n';
    if (!fits) line_start = lines.size();
  }
  return lines;
}

void add_option_flag(CLI::App& app, const OptionInfo& info, NamedOptions& options) {
  const std::string flag = flag_for(info.name);
  const auto store = [&options, name = info.name](const auto& value) { options.emplace_back(name, value); };
  const auto add = [&]<class Value>(Value, const std::string& placeholder) {
    app.add_option_function<Value>(flag, store, wrapped(info.help + " [" + info.allowed + "]"))->type_name(placeholder);
  };
  switch (info.type) {
    case OptionType::boolean: {
      const auto turn_on = [store] { store(true); };
      const auto turn_off = [store] { store(false); };
      CLI::Option* on = app.add_flag_callback(flag, turn_on, wrapped(info.help));
      app.add_flag_callback(flag_for("no_" + info.name), turn_off, "The opposite.")->excludes(on)->option_text(" ");
      on->option_text(" ");
      break;
    }
    case OptionType::integer: return add(std::int64_t{}, "N");
    case OptionType::real: return add(double{}, "X");
    case OptionType::choice: return add(std::string{}, "NAME");
  }
}

void add_file_flag(CLI::App& app, const FileFlag& flag, const std::string& short_name, Arguments& arguments) {
  const auto store = [&arguments, name = flag.name](const std::string& path) {
    if (path.empty()) throw UsageError(flag_for(name) + " needs a file name");
    arguments.files[name] = path;
  };
  app.add_option_function<std::string>(short_name + flag_for(flag.name), store, wrapped(flag.help))
      ->type_name(flag.placeholder)
      ->group("Files");
}

// False if the command line only asked for help or the version, which is then printed.
bool parse(CLI::App& app, int count, char** words) {
  app.get_formatter()->column_width(help_indent);
  try {
    app.parse(count, words);
    return true;
  } catch (const CLI::Success& request) {
    app.exit(request);
    return false;
  } catch (const CLI::ParseError& error) {
    throw UsageError(std::string(error.what()) + "; see " + app.get_name() + " --help");
  }
}

int run_command(const Command& command, int count, char** words) {
  // Not a CLI11 subcommand, which would hand the names after "--" back to its parent.
  CLI::App app(command.summary, "sfumato " + command.name);
  app.footer(command.examples);
  Arguments arguments;
  app.add_option("IN", arguments.inputs, "PNG, JPEG, TIFF, WebP, HEIC or NIfTI files")->required()->option_text("...");
  add_file_flag(app, {"output", "OUT", "The result, in the format of its extension. A folder for several inputs."},
                "-o,", arguments);
  app.add_flag("--in-place", arguments.in_place, "Let each result replace its input. Needs no -o.")->group("Files");
  for (const FileFlag& flag : command.files) add_file_flag(app, flag, "", arguments);
  for (const OptionInfo& info : command.options) add_option_flag(app, info, arguments.options);
  app.add_flag("-q,--quiet", arguments.quiet, "Print errors only.");
  if (!parse(app, count, words)) return exit_done;
  try {
    return command.run(arguments);
  } catch (const InvalidArgument& error) {
    throw UsageError(flag_for(error.argument()) + " " + error.reason());
  }
}

int run(int count, char** words) {
  const std::vector commands{unshade_command()};
  for (const Command& command : commands) {
    if (count > 1 && words[1] == command.name) return run_command(command, count - 1, words + 1);
  }
  if (count > 1 && words[1][0] != '-')
    throw UsageError(std::string(words[1]) + " is not a command; see sfumato --help");

  CLI::App app("Removes uneven light from images.", "sfumato");
  app.set_version_flag("--version", "sfumato " + std::string(version()));
  for (const Command& command : commands) app.add_subcommand(command.name, command.summary)->group("Commands");
  app.get_formatter()->label("SUBCOMMAND", "COMMAND");
  app.footer(commands.front().examples + "\n\nsfumato COMMAND --help lists a command's options.");
  if (!parse(app, count, words)) return exit_done;
  throw UsageError("a command must come first; see sfumato --help");
}

}  // namespace
}  // namespace sfumato::cli

int main(int count, char** words) {
  using namespace sfumato::cli;
  remove_temporaries_on_signals();
  try {
    return run(count, words);
  } catch (const UsageError& error) {
    print_error(error.what());
    return exit_wrong_usage;
  } catch (const std::bad_alloc&) {
    print_error("out of memory");
  } catch (const std::exception& error) {
    print_error(error.what());
  }
  return exit_file_failed;
}
