#include "campaign/option_validation.h"

#include <algorithm>
#include <array>

namespace assay::campaign {
namespace {

void validate(const PrecisionOptions& precision) {
  require_within(Option::Epsilon, precision.epsilon, valid::positive);
  require_within(Option::Runs, precision.runs, valid::runs);
}

void validate(const BudgetOptions& budget) {
  require_within(Option::Memory, budget.memory, SizeRange{});
  require_within(Option::Depth, budget.depth, valid::search_depth);
}

}  // namespace

void validate(const InputOptions& options) {
  require_within(Option::MaxSteps, options.max_steps, valid::max_steps);
  require_within(Option::Scheduler, options.scheduler, valid::scheduler);
  const std::array kinds{options.scheduler.has_value(), options.has_uniform_scheduler,
                         options.scheduler_file.has_value()};
  if (std::ranges::count(kinds, true) > 1)
    reject(Option::Scheduler, fmt::format("{} is either a number, uniform or a file", Option::Scheduler));
}

void validate(const CheckOptions& options) {
  validate(options.precision);
  require_within(Option::Confidence, options.confidence, valid::fraction);
  require_within(Option::RewardBound, options.reward_bound, valid::positive);
  require_within(Option::Indifference, options.indifference, valid::indifference);
  require_within(Option::Length, options.length, valid::positive);
  require_within(Option::Effort, options.effort, valid::effort);
  require_within(Option::Memory, options.memory, SizeRange{});
  require_within(Option::Lanes, options.lanes, valid::lanes);
  require_within(Option::Lanes, options.lanes, PowersOfTwo{});
  for (const double level : options.quantiles)
    require_within(Option::Quantile, std::optional(level), valid::fraction);
}

void validate(const VerifyOptions& options) { validate(options.budget); }

void validate(const ArgueOptions& options) {
  validate(options.budget);
  require_within(Option::Runs, options.runs, valid::runs);
  require_within(Option::Confidence, options.confidence, valid::fraction);
  require_within(Option::Epsilon, options.epsilon, valid::fraction);
}

void validate(const TeslOptions& options) {
  require_within(Option::Steps, options.steps, valid::counted_instants);
  require_within(Option::Memory, options.memory, SizeRange{});
}

void validate(const TestgenOptions& options) {
  require_within(Option::Depth, options.depth, valid::testgen_depth);
  require_within(Option::Effort, options.effort, valid::effort);
}

void validate(const JobExtension& extension) {
  validate(extension.precision);
  validate(extension.budget);
}

}  // namespace assay::campaign
