#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "campaign/option_value.h"
#include "kernel/frontends/parsed_model.h"
#include "kernel/job_extension.h"
#include "kernel/smc/stats/sampling_plan.h"
#include "kernel/verify/verification_result.h"

/// The typed options of each kind of job. Most fields are named after their flags, which `assay COMMAND
/// --help` explains. An option that is not set has its default. option_validation.h checks their ranges
/// before a job is built, whichever front end has filled them in.
namespace assay::campaign {

using StringList = std::vector<std::string>;

/// A model, its properties, and how its runs are made.
struct InputOptions {
  std::string model;
  StringList word_files;  ///< The other files of a Word model.
  std::optional<std::string> property_file;
  StringList properties, names, constants;
  std::optional<std::uint64_t> seed, scheduler;
  std::optional<std::uint32_t> max_steps;
  std::optional<OptionValue> horizon;  ///< It stays text, since a length in seconds needs the model's tick.
  bool has_uniform_scheduler = false;  ///< The option `scheduler` is "uniform" instead of a number.
  std::optional<std::string> scheduler_file;  ///< The option `scheduler` names a file instead.
};

/// A user chooses a kind of interval, a method for rare events, or only whether to solve or to sample.
using Method = std::variant<stats::IntervalMethod, stats::SamplingMethod, frontends::Approach>;

struct CheckOptions {
  InputOptions input;
  PrecisionOptions precision;
  std::optional<double> confidence, reward_bound, indifference, length, effort;
  std::optional<Method> method;
  std::optional<unsigned> lanes;
  std::optional<std::uint64_t> memory;
  std::optional<std::string> importance;
  std::vector<double> quantiles;
  bool rare = false;
  bool distribution = false;
  bool family_wise = false;
  bool keep_verdicts = false;
  bool saves_scheduler = false;
};

struct VerifyOptions {
  InputOptions input;
  StringList assumptions;
  std::optional<verify::EngineKind> engine;
  std::optional<logic::Arithmetic> arithmetic;
  BudgetOptions budget;
};

struct ArgueOptions {
  std::string file;
  StringList constants;
  std::optional<std::uint64_t> seed, runs;
  std::optional<double> confidence, epsilon;
  std::optional<logic::Arithmetic> arithmetic;
  BudgetOptions budget;
};

struct TeslOptions {
  std::optional<std::string> file;  ///< Without one, the specification is read from standard input.
  StringList counted;               ///< Each is a list of clocks, separated by commas or spaces.
  std::optional<std::uint64_t> steps, seed, memory;
  bool prints_instants = false;
};

struct TestgenOptions {
  InputOptions input;
  std::optional<std::string> component;
  std::optional<std::string> driver;  ///< A suite whose sequences feed the component's ports.
  bool sequences = false;
  StringList goals, invariants, assumptions;
  std::optional<std::uint32_t> depth;
  std::optional<double> effort;
};

}  // namespace assay::campaign
