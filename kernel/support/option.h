#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <string>
#include <string_view>

/// The options that messages refer to. The library knows an option by its key, such as `max_steps`. The
/// program that uses the library decides how a key is shown to its users, for example as a flag of a command
/// line.
namespace assay {

enum class Option : std::uint8_t {
  Assume,
  Closest,
  Component,
  Confidence,
  Const,
  Count,
  Csv,
  Depth,
  Effort,
  Engine,
  Epsilon,
  Force,
  Goal,
  Horizon,
  Importance,
  Indifference,
  Inputs,
  Job,
  Json,
  KeepVerdicts,
  Lanes,
  Length,
  MaxSteps,
  Memory,
  Method,
  Name,
  Out,
  Property,
  Quantile,
  Rare,
  Relative,
  Result,
  RewardBound,
  Run,
  Runs,
  Scenario,
  Scheduler,
  Sequences,
  Steps,
  Template,
  Threads,
  TimeLimit,
  Timeout,
  Tolerance,
};

/// The key of the option, as a campaign file spells it.
std::string_view key_of(Option option);

/// Sets how `name_of` shows a key. A program calls this once, before it starts any thread.
void set_option_style(std::string (*name_of_key)(std::string_view key));
/// The name of the option in messages. It is also the name of the Source that holds the option's text.
std::string name_of(Option option);

/// Throws an InputError about an option. A campaign file locates it at the option's key.
[[noreturn]] void reject(Option option, std::string message, std::string hint = {});

}  // namespace assay

template <>
struct fmt::formatter<assay::Option> : formatter<std::string_view> {
  auto format(assay::Option option, format_context& context) const {
    return formatter<std::string_view>::format(name_of(option), context);
  }
};
