#include "kernel/jobs/replay.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernel/logic/monitor.h"

namespace assay::jobs {

Replay::Replay(const CheckSubject& subject, std::span<const std::size_t> questions,
               const sim::RunRules& rules, std::uint64_t run, logic::Horizon length, sim::Recording recording,
               const std::optional<methods::Tuning>& tuning)
    : instance_(subject.instantiate(questions, tuning)),
      rules_(rules),
      run_(run),
      length_(length),
      recording_(std::move(recording)) {
  if (tuning && tuning->sampling == stats::Sampling::Splitting)
    reject("this result comes from splitting, whose samples are trees of runs and cannot be shown");
  instance_->throw_errors();
  if (length >= rules.max_steps) logic::catch_up_at(instance_->program, rules.max_steps);
  if (questions.empty() || length) logic::add_onlooker(instance_->program, length);
  record_ = simulate({});
  for (const Instance::Member& member : instance_->members)
    outcomes_.push_back(instance_->outcome_for(member, record_.outcomes));
}

sim::RunRecord Replay::simulate(const std::function<void(const sim::Visit&)>& visit) const {
  const ir::Program& program = instance_->program;
  sim::Setting setting{};
  return sim::Interpreter(program, rules_, recording_)
      .run(instance_->start_of(rules_.seed, run_, setting), std::vector<bool>(program.monitors.size(), true),
           visit);
}

std::uint32_t Replay::last_step() const {
  return std::ranges::max(record_.outcomes, {}, &sim::Outcome::steps).steps;
}

bool Replay::is_cut_off() const {
  return !record_.fault &&
         std::ranges::count(record_.outcomes, sim::Verdict::Undecided, &sim::Outcome::verdict) > 0;
}

void Replay::for_each_state(const std::function<void(const sim::Visit&)>& visit) const {
  simulate([&, last = last_step()](const sim::Visit& state) {
    if (state.step <= last) visit(state);
  });
}

std::optional<double> Replay::reward(std::size_t question) const {
  const sim::Outcome& outcome = outcomes_[question];
  if (!instance_->members[question].quantity.is_reward || outcome.verdict == sim::Verdict::Error)
    return std::nullopt;
  return outcome.verdict == sim::Verdict::Violated ? ir::infinity : outcome.value;
}

std::optional<Diagnostic> Replay::fault() const {
  if (!record_.fault) return std::nullopt;
  const sim::RunRecord::Failure& fault = *record_.fault;
  const double seconds = instance_->program.model.script->tick.seconds(fault.step);
  return Diagnostic{.span = fault.error.span,
                    .message = fault.error.what(),
                    .notes = {fault.step == 0 ? fmt::format("as run {} of seed {} starts", run_, rules_.seed)
                                              : fmt::format("in tick {} ({} s) of run {} of seed {}",
                                                            fault.step, seconds, run_, rules_.seed)},
                    .severity = "fault"};
}

std::optional<Diagnostic> Replay::error() const {
  const std::string which = fmt::format("run {} of seed {}", run_, rules_.seed);
  const auto& first = *std::ranges::min_element(
      record_.failures, {}, [](const auto& failure) { return failure ? failure->step : UINT32_MAX; });
  if (first) {
    return Diagnostic{.span = first->error.span,
                      .message = first->error.what(),
                      .notes = {fmt::format("in {}, after {} step{}, in the state", which, first->step,
                                            first->step == 1 ? "" : "s"),
                                "  " + instance_->program.model.describe(first->state)}};
  }
  for (const Instance::Member& member : instance_->members) {
    const double earned = record_.outcomes[member.monitor].value;
    if (!member.is_exceeded_by(record_.outcomes[member.monitor])) continue;
    return Diagnostic{
        instance_->program.monitors[member.monitor].span,
        fmt::format("{} earns {}, more than --reward-bound {}", which, earned, member.quantity.ceiling)};
  }
  return std::nullopt;
}

}  // namespace assay::jobs
