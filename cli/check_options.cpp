#include "cli/check_options.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <map>
#include <random>

#include "cli/horizons.h"
#include "cli/input_warnings.h"
#include "kernel/frontends/languages/languages.h"
#include "kernel/support/text.h"

namespace assay::cli {
namespace {

constexpr unsigned max_lanes = 32;

void read_method(const OptionValue& method, smc::CheckRequest& request) {
  const std::map<std::string, stats::IntervalMethod> rules{
      {"bernstein", stats::IntervalMethod::Default},
      {"dkw", stats::IntervalMethod::Dkw},
      {"okamoto", stats::IntervalMethod::Okamoto},
      {"clopper-pearson", stats::IntervalMethod::ClopperPearson}};
  const std::string name = lower_case(method.text);
  if (name == "splitting" || name == "biasing") {
    request.methods.rare_method =
        name == "splitting" ? stats::SamplingMethod::Splitting : stats::SamplingMethod::FailureBiasing;
  } else if (const auto rule = rules.find(name); rule != rules.end()) {
    request.goal.method = rule->second;
  } else {
    method.reject_expected("bernstein, dkw, okamoto, clopper-pearson, splitting or biasing");
  }
}

void read_methods(const CheckOptions& options, smc::CheckRequest& request) {
  methods::MethodOptions& methods = request.methods;
  stats::SamplingGoal& goal = request.goal;
  if (options.method) read_method(*options.method, request);
  request.input.importance = options.importance;
  methods.is_rare = options.rare || options.importance || methods.rare_method;
  if (options.length) methods.length = options.length->as_real(0, ir::infinity);
  methods.effort = read_effort(options.effort);
  if (options.indifference) goal.indifference = options.indifference->as_real(0, 0.5);
  for (const OptionValue& level : options.quantiles) goal.quantiles.push_back(level.as_real(0, 1));
  if (options.distribution && goal.quantiles.empty()) goal.quantiles = {0.5, 0.9, 0.99};

  const bool is_classical = goal.method >= stats::IntervalMethod::Okamoto;
  if (options.importance && methods.rare_method == stats::SamplingMethod::FailureBiasing)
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
  if (is_rare && given.relative && !given.epsilon) precision.half_width = stats::default_rare_half_width;
  return precision;
}

}  // namespace

std::uint64_t fresh_seed() {
  std::random_device device;
  return std::uniform_int_distribution<std::uint64_t>(0, (std::uint64_t{1} << 53U) - 1)(device);
}

std::optional<std::uint64_t> read_seed(const OptionalValue& seed) {
  return seed ? std::optional(seed->as_integer(0, UINT64_MAX)) : std::nullopt;
}

double read_effort(const OptionalValue& effort) { return effort ? effort->as_real(0, 1e4) : 1; }

frontends::Input read_input(const InputOptions& options, frontends::Purpose purpose) {
  StringList files{options.model};
  files.insert(files.end(), options.word_files.begin(), options.word_files.end());
  if (options.property_file) files.push_back(*options.property_file);
  frontends::Input input = languages::read_files(files, purpose);
  print_input_warnings(input);
  input.properties = options.properties;
  input.property_names = options.names;
  input.constants = options.constants;
  return input;
}

smc::CheckRequest read_simulation_request(const InputOptions& options, std::uint64_t seed) {
  smc::CheckRequest request{.input = read_input(options)};
  request.rules.seed = read_seed(options.seed).value_or(seed);
  if (options.scheduler) request.methods.scheduler = options.scheduler->as_integer(0, methods::max_scheduler);
  if (options.horizon) {
    request.horizons = read_horizons(*options.horizon, request, max_step_cap);
    request.rules.max_steps = step_cap_for(request, max_step_cap);
  }
  if (options.max_steps)
    request.rules.max_steps = static_cast<std::uint32_t>(options.max_steps->as_integer(1, max_step_cap));
  return request;
}

stats::Precision read_precision(const PrecisionOptions& options) {
  stats::Precision precision{.relative = options.relative};
  if (options.runs) precision.runs = options.runs->as_integer(1, stats::max_runs);
  if (options.epsilon)
    precision.half_width = options.epsilon->as_real(0, options.relative ? 1 : ir::infinity);
  if (options.runs && options.epsilon && !options.relative) {
    reject(options.runs->span,
           fmt::format("{} and {} each say when to stop", options.runs->option, options.epsilon->option),
           "give one of them");
  }
  if (!options.epsilon && (options.relative || !options.runs))
    precision.half_width = stats::default_half_width;
  return precision;
}

smc::CheckRequest read_check_request(const CheckOptions& options, std::uint64_t seed, bool has_time_limit) {
  smc::CheckRequest request = read_simulation_request(options.input, seed);
  stats::SamplingGoal& goal = request.goal;
  read_methods(options, request);
  if (options.precision.is_given() || !has_time_limit)
    goal.precision = precision_of(options, request.methods.is_rare);
  goal.is_default_precision = !options.precision.is_given() && !has_time_limit;
  if (options.confidence) goal.confidence = options.confidence->as_real(0, 1);
  if (options.family_wise) goal.family_size = smc::QuerySet(request).family_size();
  if (options.reward_bound) request.reward_bound = options.reward_bound->as_real(0, ir::infinity);
  request.keep_verdicts = options.keep_verdicts;
  if (options.lanes) request.lanes = static_cast<unsigned>(options.lanes->as_integer(0, max_lanes));
  if (std::popcount(request.lanes.value_or(0)) > 1) options.lanes->reject_expected("a power of two, or 0");
  return request;
}

}  // namespace assay::cli
