// The two ways in which the program fails, and their exit statuses.
#pragma once

#include <cerrno>
#include <stdexcept>
#include <string>
#include <system_error>

namespace sfumato::cli {

inline constexpr int exit_done = 0;
inline constexpr int exit_file_failed = 1;
inline constexpr int exit_wrong_usage = 2;

/// An input or output failed. A batch goes on with its next input.
class FileError : public std::runtime_error {
 public:
  FileError(const std::string& path, const std::string& reason) : std::runtime_error(path + ": " + reason) {}
};

/// The command line is wrong, whatever the files hold. Nothing is run.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// What `errno` says.
[[nodiscard]] inline std::string system_reason() {
  return std::generic_category().message(errno);
}

}  // namespace sfumato::cli
