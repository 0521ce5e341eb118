// One table per options struct gives each option's name, help and range. Validation, flags, keywords and reports all
// read it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "sfumato/error.hpp"
#include "sfumato/option.hpp"

namespace sfumato {

/// An option without the struct that it lives in. Choices are held as their index.
class OptionRule {
 public:
  OptionRule(std::string name, std::string help, OptionType type, double low, double high);
  /// `choices` are in the order of the enumeration.
  OptionRule(std::string name, std::string help, std::vector<std::string> choices);

  [[nodiscard]] const OptionInfo& info() const { return info_; }
  /// From a caller's value to a member's, or `InvalidArgument`.
  [[nodiscard]] OptionValue to_member(const OptionValue& value) const;
  [[nodiscard]] OptionValue from_member(const OptionValue& value) const;

 private:
  OptionInfo info_;
  double low_ = 0;
  double high_ = 0;
};

/// The options that mean the same in every task.
[[nodiscard]] OptionRule components_rule();
[[nodiscard]] OptionRule min_variance_rule();
[[nodiscard]] OptionRule max_iterations_rule();
[[nodiscard]] OptionRule tolerance_rule();
[[nodiscard]] OptionRule threads_rule();
[[nodiscard]] OptionRule seed_rule();

/// Throws unless `threads` is allowed.
void check_threads(int threads);

template <class Options>
class OptionTable {
 public:
  struct Entry {
    template <class Member>
    Entry(Member Options::*member, OptionRule member_rule)
        : rule(std::move(member_rule)),
          get([member](const Options& options) { return read(options.*member); }),
          set([member](Options& options, const OptionValue& value) {
            write(value, Options{}.*member, options.*member);
          }) {}

    OptionRule rule;
    std::function<OptionValue(const Options&)> get;
    std::function<void(Options&, const OptionValue&)> set;
  };

  OptionTable(std::initializer_list<Entry> entries) : entries_(entries) {
    for (const Entry& entry : entries_) info_.push_back(entry.rule.info());
  }

  [[nodiscard]] std::span<const OptionInfo> info() const { return info_; }

  /// An unset value restores the default.
  void set(Options& options, std::string_view name, const OptionValue& value) const {
    const Entry& entry = find(name);
    entry.set(options, entry.rule.to_member(value));
  }

  [[nodiscard]] OptionValue get(const Options& options, std::string_view name) const {
    const Entry& entry = find(name);
    return entry.rule.from_member(entry.get(options));
  }

  void validate(const Options& options) const {
    for (const Entry& entry : entries_) (void)entry.rule.to_member(entry.rule.from_member(entry.get(options)));
  }

 private:
  template <class T>
  using Held = std::conditional_t<std::is_same_v<T, bool> || std::is_same_v<T, double>, T, std::int64_t>;

  template <class T>
  static OptionValue read(const T& member) {
    return static_cast<Held<T>>(member);
  }
  template <class T>
  static OptionValue read(const std::optional<T>& member) {
    return member ? read(*member) : OptionValue();
  }

  template <class T, class Member>
  static void write_as(const OptionValue& value, const Member& unset, Member& member) {
    const auto* held = std::get_if<Held<T>>(&value);
    member = held ? Member(static_cast<T>(*held)) : unset;
  }
  template <class T>
  static void write(const OptionValue& value, const T& unset, T& member) {
    write_as<T>(value, unset, member);
  }
  template <class T>
  static void write(const OptionValue& value, const std::optional<T>& unset, std::optional<T>& member) {
    write_as<T>(value, unset, member);
  }

  [[nodiscard]] const Entry& find(std::string_view name) const {
    const auto found = std::find_if(entries_.begin(), entries_.end(),
                                    [&](const Entry& entry) { return entry.rule.info().name == name; });
    if (found == entries_.end()) throw InvalidArgument(std::string(name), "is not an option");
    return *found;
  }

  std::vector<Entry> entries_;
  std::vector<OptionInfo> info_;
};

}  // namespace sfumato
