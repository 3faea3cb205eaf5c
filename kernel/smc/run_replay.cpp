#include "kernel/smc/run_replay.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernel/logic/monitor.h"
#include "kernel/support/option.h"

namespace assay::smc {

RunReplay::RunReplay(const QuerySet& query_set, std::span<const std::size_t> queries,
                     const simulation::RunRules& rules, std::uint64_t run, logic::Horizon min_length,
                     simulation::InputRecording recording, const std::optional<methods::Tuning>& tuning)
    : group_(query_set.make_group(queries, tuning)),
      rules_(rules),
      run_(run),
      min_length_(min_length),
      recording_(std::move(recording)) {
  if (tuning && tuning->sampling == stats::SamplingMethod::Splitting)
    reject("this result comes from splitting, whose samples are trees of runs and cannot be shown");
  group_->throw_errors();
  if (min_length >= rules.max_steps) logic::flush_delayed_monitors_at(group_->program, rules.max_steps);
  if (queries.empty() || min_length) logic::add_horizon_monitor(group_->program, min_length);
  record_ = simulate({});
  for (const QueryGroup::Member& member : group_->members)
    outcomes_.push_back(group_->outcome_for(member, record_.outcomes));
}

simulation::RunRecord RunReplay::simulate(
    const std::function<void(const simulation::VisitedState&)>& visit) const {
  const ir::Program& program = group_->program;
  simulation::VariableValue parameter_value{};
  return simulation::Interpreter(program, rules_, recording_)
      .run(group_->start_of(rules_.seed, run_, parameter_value),
           std::vector<bool>(program.monitors.size(), true), visit);
}

std::uint32_t RunReplay::last_step() const {
  return std::ranges::max(record_.outcomes, {}, &simulation::RunOutcome::steps).steps;
}

bool RunReplay::hit_step_cap() const {
  return !record_.fault && std::ranges::count(record_.outcomes, simulation::RunVerdict::Undecided,
                                              &simulation::RunOutcome::verdict) > 0;
}

void RunReplay::for_each_state(const std::function<void(const simulation::VisitedState&)>& visit) const {
  simulate([&, last = last_step()](const simulation::VisitedState& state) {
    if (state.step <= last) visit(state);
  });
}

std::optional<double> RunReplay::reward(std::size_t query) const {
  const simulation::RunOutcome& outcome = outcomes_[query];
  if (!group_->members[query].quantity.is_reward || outcome.verdict == simulation::RunVerdict::Error)
    return std::nullopt;
  return outcome.verdict == simulation::RunVerdict::Violated ? ir::infinity : outcome.value;
}

std::optional<Diagnostic> RunReplay::fault() const {
  if (!record_.fault) return std::nullopt;
  const simulation::RunRecord::Failure& fault = *record_.fault;
  const double seconds = group_->program.model.script().tick.seconds(fault.step);
  return Diagnostic{.span = fault.error.span,
                    .message = fault.error.what(),
                    .notes = {fault.step == 0 ? fmt::format("as run {} of seed {} starts", run_, rules_.seed)
                                              : fmt::format("in tick {} ({} s) of run {} of seed {}",
                                                            fault.step, seconds, run_, rules_.seed)},
                    .severity = "fault"};
}

std::optional<Diagnostic> RunReplay::error() const {
  const std::string which = fmt::format("run {} of seed {}", run_, rules_.seed);
  const auto& first = *std::ranges::min_element(
      record_.failures, {}, [](const auto& failure) { return failure ? failure->step : UINT32_MAX; });
  if (first) {
    return Diagnostic{.span = first->error.span,
                      .message = first->error.what(),
                      .notes = {fmt::format("in {}, after {} step{}, in the state", which, first->step,
                                            first->step == 1 ? "" : "s"),
                                "  " + group_->program.model.describe(first->state)}};
  }
  for (const QueryGroup::Member& member : group_->members) {
    const double earned = record_.outcomes[member.monitor].value;
    if (!member.exceeds_reward_bound(record_.outcomes[member.monitor])) continue;
    return Diagnostic{group_->program.monitors[member.monitor].span,
                      fmt::format("{} earns {}, more than {} {}", which, earned, Option::RewardBound,
                                  member.quantity.ceiling)};
  }
  return std::nullopt;
}

}  // namespace assay::smc
