#include "kernel/support/option.h"

#include "kernel/support/diagnostic.h"
#include "kernel/support/errors.h"

namespace assay {
namespace {

auto& option_style() {
  static std::string (*style)(std::string_view) = [](std::string_view key) { return std::string(key); };
  return style;
}

}  // namespace

std::string_view key_of(Option option) {
  switch (option) {
    case Option::Assume: return "assume";
    case Option::Closest: return "closest";
    case Option::Component: return "component";
    case Option::Confidence: return "confidence";
    case Option::Const: return "const";
    case Option::Count: return "count";
    case Option::Csv: return "csv";
    case Option::Depth: return "depth";
    case Option::Effort: return "effort";
    case Option::Engine: return "engine";
    case Option::Epsilon: return "epsilon";
    case Option::Force: return "force";
    case Option::Goal: return "goal";
    case Option::Horizon: return "horizon";
    case Option::Importance: return "importance";
    case Option::Indifference: return "indifference";
    case Option::Inputs: return "inputs";
    case Option::Job: return "job";
    case Option::Json: return "json";
    case Option::KeepVerdicts: return "keep_verdicts";
    case Option::Lanes: return "lanes";
    case Option::Length: return "length";
    case Option::MaxSteps: return "max_steps";
    case Option::Memory: return "memory";
    case Option::Method: return "method";
    case Option::Name: return "name";
    case Option::Out: return "out";
    case Option::Property: return "property";
    case Option::Quantile: return "quantile";
    case Option::Rare: return "rare";
    case Option::Relative: return "relative";
    case Option::Result: return "result";
    case Option::RewardBound: return "reward_bound";
    case Option::Run: return "run";
    case Option::Runs: return "runs";
    case Option::Scenario: return "scenario";
    case Option::Scheduler: return "scheduler";
    case Option::Sequences: return "sequences";
    case Option::Steps: return "steps";
    case Option::Template: return "template";
    case Option::Threads: return "threads";
    case Option::TimeLimit: return "time_limit";
    case Option::Timeout: return "timeout";
    case Option::Tolerance: return "tolerance";
  }
  unreachable();
}

void set_option_style(std::string (*name_of_key)(std::string_view)) { option_style() = name_of_key; }

std::string name_of(Option option) { return option_style()(key_of(option)); }

void reject(Option option, std::string message, std::string hint) {
  throw InputError(
      {{.message = std::move(message), .hint = std::move(hint), .subjects = {std::string(key_of(option))}}});
}

}  // namespace assay
