#include "core/option_table.hpp"

#include "core/text.hpp"

namespace sfumato {
namespace {

std::string describe(const OptionValue& value) {
  if (const auto* flag = std::get_if<bool>(&value)) return *flag ? "true" : "false";
  if (const auto* integer = std::get_if<std::int64_t>(&value)) return std::to_string(*integer);
  if (const auto* real = std::get_if<double>(&value)) return to_text(*real);
  return '"' + std::get<std::string>(value) + '"';
}

}  // namespace

OptionRule::OptionRule(std::string name, std::string help, OptionType type, double low, double high)
    : info_{std::move(name), std::move(help), type, "true or false", {}}, low_(low), high_(high) {
  if (type == OptionType::real) info_.allowed = "from " + to_text(low) + " to " + to_text(high);
  if (type == OptionType::integer) {
    info_.allowed = "a whole number from " + std::to_string(static_cast<std::int64_t>(low)) + " to " +
                    std::to_string(static_cast<std::int64_t>(high));
  }
}

OptionRule::OptionRule(std::string name, std::string help, std::vector<std::string> choices)
    : info_{std::move(name), std::move(help), OptionType::choice, "", std::move(choices)} {
  for (const std::string& choice : info_.choices) info_.allowed += (info_.allowed.empty() ? "one of " : ", ") + choice;
}

OptionValue OptionRule::to_member(const OptionValue& value) const {
  if (std::holds_alternative<std::monostate>(value)) return value;
  const auto* integer = std::get_if<std::int64_t>(&value);
  const auto* real = std::get_if<double>(&value);
  const auto* text = std::get_if<std::string>(&value);
  if (info_.type == OptionType::boolean && std::holds_alternative<bool>(value)) return value;
  if (info_.type == OptionType::choice && text != nullptr) {
    const auto found = std::find(info_.choices.begin(), info_.choices.end(), *text);
    if (found != info_.choices.end()) return std::int64_t{found - info_.choices.begin()};
  }
  if (integer != nullptr || real != nullptr) {
    const double number = real != nullptr ? *real : static_cast<double>(*integer);
    if (number >= low_ && number <= high_) {
      if (info_.type == OptionType::real) return number;
      if (info_.type == OptionType::integer && integer != nullptr) return value;
    }
  }
  throw InvalidArgument(info_.name, "must be " + info_.allowed + ", not " + describe(value));
}

OptionValue OptionRule::from_member(const OptionValue& value) const {
  const auto* index = std::get_if<std::int64_t>(&value);
  if (index == nullptr || static_cast<std::size_t>(*index) >= info_.choices.size()) return value;
  return info_.choices[static_cast<std::size_t>(*index)];
}

OptionRule components_rule() {
  return {"components", "Number of Gaussians in the mixture.", OptionType::integer, 1, 1024};
}

OptionRule min_variance_rule() {
  return {"min_variance", "Smallest variance of a Gaussian in any direction.", OptionType::real, 1e-60, 1e60};
}

OptionRule max_iterations_rule() {
  return {"max_iterations", "Stop after this many iterations.", OptionType::integer, 0, 1e6};
}

OptionRule tolerance_rule() {
  return {"tolerance", "Stop when an iteration lowers the energy by less than this per sample.", OptionType::real, 0,
          1};
}

OptionRule threads_rule() {
  return {"threads", "Most threads to use; 0 for all cores. The result is the same.", OptionType::integer, 0, 4096};
}

OptionRule seed_rule() {
  return {"seed", "Seed of the random start.", OptionType::integer, 0, 4294967295.0};
}

void check_threads(int threads) {
  (void)threads_rule().to_member(std::int64_t{threads});
}

}  // namespace sfumato
