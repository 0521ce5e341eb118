// The error that the library throws for bad input. Running out of memory throws std::bad_alloc.
#pragma once

#include <stdexcept>
#include <string>

namespace sfumato {

/// `what()` is the argument's name followed by the reason: "components must be from 1 to 1024, not 0".
class InvalidArgument : public std::invalid_argument {
 public:
  InvalidArgument(const std::string& argument, const std::string& reason)
      : std::invalid_argument(argument + " " + reason), argument_length_(argument.size()) {}

  /// The option or input at fault, as C++ and Python spell it.
  [[nodiscard]] std::string argument() const { return {what(), argument_length_}; }
  [[nodiscard]] std::string reason() const { return what() + argument_length_ + 1; }

 private:
  std::size_t argument_length_;
};

}  // namespace sfumato
