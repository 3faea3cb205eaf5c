#include "campaign/check_request_builder.h"

#include "campaign/horizons.h"
#include "campaign/input_loader.h"
#include "campaign/option_validation.h"
#include "kernel/smc/precision.h"
#include "kernel/smc/query_set.h"
#include "kernel/support/match.h"
#include "kernel/support/option.h"

namespace assay::campaign {
namespace {

/// Names the first given option that has a meaning only for sampling, if there is one.
std::optional<std::string> find_sampling_option(const CheckOptions& options) {
  const std::initializer_list<std::pair<Option, bool>> is_given{
      {Option::Runs, options.precision.runs.has_value()},
      {Option::Rare, options.rare},
      {Option::Importance, options.importance.has_value()},
      {Option::Scheduler, options.input.scheduler.has_value()},
      {Option::Length, options.length.has_value()},
      {Option::Effort, options.effort.has_value()},
      {Option::Indifference, options.indifference.has_value()},
      {Option::Quantile, !options.quantiles.empty()},
      {Option::KeepVerdicts, options.keep_verdicts},
      {Option::RewardBound, options.reward_bound.has_value()},
      {Option::Lanes, options.lanes.has_value()},
      {Option::MaxSteps, options.input.max_steps.has_value()}};
  for (const auto& [option, given] : is_given) {
    if (given) return option == Option::Scheduler ? "a numbered " + name_of(option) : name_of(option);
  }
  return options.distribution ? std::optional<std::string>("a distribution") : std::nullopt;
}

frontends::Approach choose_approach(const CheckOptions& options) {
  using enum frontends::Approach;
  const std::optional<std::string> sampling_option = find_sampling_option(options);
  if (!options.method) return sampling_option ? Sample : Automatic;
  const auto* forced = std::get_if<frontends::Approach>(&*options.method);
  if (forced == nullptr || *forced != Solve) return Sample;
  if (sampling_option)
    reject(Option::Method, fmt::format("{} is for sampling, so it does not go with {} solve",
                                       *sampling_option, Option::Method));
  return Solve;
}

void choose_methods(const CheckOptions& options, smc::CheckRequest& request) {
  methods::MethodOptions& methods = request.methods;
  stats::SamplingGoal& goal = request.goal;
  if (options.method) {
    match(
        *options.method, [&](stats::IntervalMethod interval) { goal.method = interval; },
        [&](stats::SamplingMethod sampling) { methods.rare_method = sampling; }, [](frontends::Approach) {});
  }
  request.input.approach = choose_approach(options);
  if (options.saves_scheduler && request.input.approach == frontends::Approach::Sample) {
    reject("only solving finds a scheduler that can be saved",
           fmt::format("leave out {}", find_sampling_option(options).value_or(name_of(Option::Method))));
  }
  request.input.importance = options.importance;
  methods.is_rare = options.rare || options.importance || methods.rare_method;
  methods.length = options.length;
  methods.effort = options.effort.value_or(1);
  goal.indifference = options.indifference;
  goal.quantiles = options.quantiles;
  if (options.distribution && goal.quantiles.empty()) goal.quantiles = {0.5, 0.9, 0.99};
}

void reject_conflicting_methods(const smc::CheckRequest& request) {
  const stats::SamplingGoal& goal = request.goal;
  const bool is_fixed_sample = goal.method >= stats::IntervalMethod::Okamoto;
  if (request.input.importance && request.methods.rare_method == stats::SamplingMethod::FailureBiasing)
    reject(Option::Importance,
           fmt::format("{} is for splitting, and not for {} biasing", Option::Importance, Option::Method));
  const auto needs_plain_runs = [&](const std::string& what) {
    if (request.methods.is_rare)
      reject(fmt::format("{} needs plain runs, so it does not go with {}", what, Option::Rare));
  };
  if (is_fixed_sample) needs_plain_runs(fmt::format("this {}", Option::Method));
  if (goal.indifference) needs_plain_runs(name_of(Option::Indifference));
  if (!goal.quantiles.empty()) needs_plain_runs("a distribution");
  if (is_fixed_sample && goal.indifference)
    reject(
        Option::Indifference,
        fmt::format("{} and this {} each say how to test a threshold", Option::Indifference, Option::Method),
        "give one of them");
}

/// An absolute half-width says nothing about a rare event, so its goal is relative unless only runs are
/// given.
stats::Precision rare_event_precision(PrecisionOptions options) {
  options.relative = options.relative || options.epsilon || !options.runs;
  if (options.relative && !options.epsilon) options.epsilon = stats::default_rare_half_width;
  return smc::resolve_precision(options);
}

}  // namespace

smc::CheckRequest make_simulation_request(const InputOptions& options, std::uint64_t default_seed,
                                          MessageSink& messages) {
  smc::CheckRequest request{.input = load_input(options, messages)};
  request.rules.seed = options.seed.value_or(default_seed);
  request.methods.scheduler = options.scheduler;
  request.input.has_uniform_scheduler = options.has_uniform_scheduler;
  if (options.scheduler_file) request.scheduler_table = read_source(*options.scheduler_file);
  if (options.horizon) {
    request.horizons = read_horizons(*options.horizon, request);
    request.rules.max_steps = step_cap_for(request.horizons.back());
  }
  request.rules.max_steps = options.max_steps.value_or(request.rules.max_steps);
  return request;
}

smc::CheckRequest make_check_request(const CheckOptions& options, std::uint64_t default_seed,
                                     bool has_time_limit, MessageSink& messages) {
  validate(options);
  smc::CheckRequest request = make_simulation_request(options.input, default_seed, messages);
  choose_methods(options, request);
  reject_conflicting_methods(request);
  stats::SamplingGoal& goal = request.goal;
  goal.is_default_precision = !options.precision.is_given() && !has_time_limit;
  if (options.precision.is_given() || goal.is_default_precision) {
    goal.precision = request.methods.is_rare ? rare_event_precision(options.precision)
                                             : smc::resolve_precision(options.precision);
  }
  goal.confidence = options.confidence.value_or(goal.confidence);
  if (options.family_wise) goal.family_size = smc::QuerySet(request).family_size();
  request.reward_bound = options.reward_bound.value_or(request.reward_bound);
  request.keep_verdicts = options.keep_verdicts;
  request.lanes = options.lanes;
  request.memory = options.memory;
  request.saves_scheduler = options.saves_scheduler;
  return request;
}

}  // namespace assay::campaign
