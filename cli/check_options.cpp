#include "cli/check_options.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <map>
#include <random>

#include "cli/horizons.h"
#include "cli/translation_warnings.h"
#include "kernel/base/text.h"
#include "kernel/languages/languages.h"

namespace assay::cli {
namespace {

constexpr unsigned max_lanes = 32;

void read_method(const Typed& method, jobs::CheckRequest& request) {
  const std::map<std::string, stats::Rule> rules{{"bernstein", stats::Rule::Usual},
                                                 {"dkw", stats::Rule::Dkw},
                                                 {"okamoto", stats::Rule::Okamoto},
                                                 {"clopper-pearson", stats::Rule::ClopperPearson}};
  const std::string name = lower_case(method.text);
  if (name == "splitting" || name == "biasing") {
    request.methods.rare_method = name == "splitting" ? stats::Sampling::Splitting : stats::Sampling::Biasing;
  } else if (const auto rule = rules.find(name); rule != rules.end()) {
    request.goal.rule = rule->second;
  } else {
    method.refuse("bernstein, dkw, okamoto, clopper-pearson, splitting or biasing");
  }
}

void read_methods(const CheckOptions& options, jobs::CheckRequest& request) {
  methods::Options& methods = request.methods;
  stats::Goal& goal = request.goal;
  if (options.method) read_method(*options.method, request);
  request.input.importance = options.importance;
  methods.is_rare = options.rare || options.importance || methods.rare_method;
  if (options.length) methods.length = options.length->real(0, ir::infinity);
  methods.effort = read_effort(options.effort);
  if (options.indifference) goal.indifference = options.indifference->real(0, 0.5);
  for (const Typed& level : options.quantiles) goal.quantiles.push_back(level.real(0, 1));
  if (options.distribution && goal.quantiles.empty()) goal.quantiles = {0.5, 0.9, 0.99};

  const bool is_classical = goal.rule >= stats::Rule::Okamoto;
  if (options.importance && methods.rare_method == stats::Sampling::Biasing)
    reject("--importance is for splitting, and not for --method biasing");
  if (methods.is_rare && (is_classical || goal.indifference || !goal.quantiles.empty())) {
    const char* other = goal.indifference ? "--indifference" : "a distribution";
    reject(fmt::format("{} needs plain runs, so it does not go with --rare",
                       is_classical ? "this --method" : other));
  }
  if (is_classical && goal.indifference)
    reject("--indifference and this --method each say how to test a threshold", "give one of them");
}

stats::Precision precision_of(const CheckOptions& options, bool is_rare) {
  PrecisionOptions given = options.precision;
  // An absolute half-width would say nothing of a rare event.
  given.relative = given.relative || (is_rare && (given.epsilon || !given.runs));
  stats::Precision precision = read_precision(given);
  if (is_rare && given.relative && !given.epsilon) precision.half_width = stats::usual_rare_half_width;
  return precision;
}

}  // namespace

std::uint64_t fresh_seed() {
  std::random_device device;
  return std::uniform_int_distribution<std::uint64_t>(0, (std::uint64_t{1} << 53U) - 1)(device);
}

std::optional<std::uint64_t> read_seed(const Option& seed) {
  return seed ? std::optional(seed->whole(0, UINT64_MAX)) : std::nullopt;
}

double read_effort(const Option& effort) { return effort ? effort->real(0, 1e4) : 1; }

front::Input read_input(const SubjectOptions& options, front::Purpose purpose) {
  Words files{options.model};
  files.insert(files.end(), options.parts.begin(), options.parts.end());
  if (options.property_file) files.push_back(*options.property_file);
  front::Input input = languages::read_files(files, purpose);
  warn_of_marks(input);
  input.properties = options.properties;
  input.names = options.names;
  input.constants = options.constants;
  return input;
}

jobs::CheckRequest read_subject(const SubjectOptions& options, std::uint64_t seed) {
  jobs::CheckRequest request{.input = read_input(options)};
  request.rules.seed = read_seed(options.seed).value_or(seed);
  if (options.scheduler) request.methods.scheduler = options.scheduler->whole(0, methods::max_scheduler);
  if (options.horizon) {
    request.horizons = read_horizons(*options.horizon, request, largest_step_cap);
    request.rules.max_steps = step_cap_for(request, largest_step_cap);
  }
  if (options.max_steps)
    request.rules.max_steps = static_cast<std::uint32_t>(options.max_steps->whole(1, largest_step_cap));
  return request;
}

stats::Precision read_precision(const PrecisionOptions& options) {
  stats::Precision precision{.relative = options.relative};
  if (options.runs) precision.runs = options.runs->whole(1, stats::max_runs);
  if (options.epsilon) precision.half_width = options.epsilon->real(0, options.relative ? 1 : ir::infinity);
  if (options.runs && options.epsilon && !options.relative) {
    reject(options.runs->where,
           fmt::format("{} and {} each say when to stop", options.runs->option, options.epsilon->option),
           "give one of them");
  }
  if (!options.epsilon && (options.relative || !options.runs)) precision.half_width = stats::usual_half_width;
  return precision;
}

jobs::CheckRequest read_check(const CheckOptions& options, std::uint64_t seed, bool has_time_limit) {
  jobs::CheckRequest request = read_subject(options.subject, seed);
  stats::Goal& goal = request.goal;
  read_methods(options, request);
  if (options.precision.is_given() || !has_time_limit)
    goal.precision = precision_of(options, request.methods.is_rare);
  goal.is_usual_precision = !options.precision.is_given() && !has_time_limit;
  if (options.confidence) goal.confidence = options.confidence->real(0, 1);
  if (options.family_wise) goal.family_size = jobs::CheckSubject(request).family_size();
  if (options.reward_bound) request.reward_bound = options.reward_bound->real(0, ir::infinity);
  request.keep_verdicts = options.keep_verdicts;
  if (options.lanes) request.lanes = static_cast<unsigned>(options.lanes->whole(0, max_lanes));
  if (std::popcount(request.lanes.value_or(0)) > 1) options.lanes->refuse("a power of two, or 0");
  return request;
}

}  // namespace assay::cli
