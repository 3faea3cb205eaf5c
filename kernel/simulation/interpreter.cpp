#include "kernel/simulation/interpreter.h"

#include <algorithm>
#include <utility>

#include "kernel/support/diagnostic.h"
#include "kernel/support/match.h"

namespace assay::simulation {
namespace {

ir::State recorded_initial_state(const ir::Model& model, const std::vector<ir::State>& initial_states,
                                 const InputRecording& recording) {
  ir::State state = model.initial_state();
  if (recording.changes.empty()) ir::require_one_initial_state(initial_states);
  if (initial_states.empty()) return state;
  for (const InputRecording::Change& change : recording.changes) {
    if (change.step == 0) state[index(change.input)] = change.value;
  }
  const ir::StateView own = ir::StateView(state).first(initial_states.front().size());
  if (!std::ranges::binary_search(initial_states, ir::State(own.begin(), own.end())))
    reject("the recorded run begins in " + model.describe(own) + ", which is not an initial state");
  return state;
}

}  // namespace

class Interpreter::ActiveRun {
 public:
  ActiveRun(Interpreter& owner, const RunStart& start, const std::vector<bool>& watched)
      : program_(owner.program_),
        tick_(program_.model.tick()),
        remaining_changes_(owner.recording_.changes),
        recording_(owner.recording_),
        transitions_(owner.transitions_),
        bscc_checks_(owner.bscc_checks_),
        transients_(owner.transients_),
        stream_(owner.rules_.seed, start.stream, start.phase),
        values_(start.resume_state.empty() ? owner.initial_state_
                                           : ir::State(start.resume_state.begin(), start.resume_state.end())),
        steps_(static_cast<std::uint32_t>(at(program_.counters.steps))),
        next_stop_(bscc_checks_.next_stop(steps_)) {
    for (const auto& [variable, value] : start.settings) at(variable) = value;
    for (const bool is_watched : watched)
      record_.outcomes.push_back(is_watched ? RunOutcome{RunVerdict::Pending, steps_}
                                            : RunOutcome{RunVerdict::Unwatched});
    record_.failures.resize(watched.size());
    if (!start.resume_state.empty()) return;
    match(
        program_.model.behaviour, [](const ir::GuardedCommands&) {},
        [&](const ir::Script& script) { run_procedure(script.start, script.fault); });
    notify_state();
  }

  bool is_over() const {
    return std::ranges::count(record_.outcomes, RunVerdict::Pending, &RunOutcome::verdict) == 0;
  }
  VisitedState visited_state() const {
    const double time = tick_ ? tick_->seconds(steps_) : values_[index(program_.counters.time)];
    return {steps_, time, last_action_, state()};
  }

  /// Returns whether the run entered a new state.
  bool step() {
    try {
      const bool has_stepped = match(
          program_.model.behaviour, [&](const ir::GuardedCommands& commands) { return jump(commands); },
          [&](const ir::Script& script) { return tick(script); });
      if (!has_stepped) return false;
    } catch (const RunError& error) {
      for_each_pending_monitor([&](std::size_t monitor) { fail(monitor, error); });
      return false;
    }
    notify_state();
    if (steps_ == next_stop_) check_for_bscc();
    return true;
  }

  RunRecord finish() && {
    for (std::size_t i = 0; i < record_.outcomes.size(); ++i) {
      RunOutcome& outcome = record_.outcomes[i];
      const ir::Monitor& monitor = program_.monitors[i];
      if (outcome.verdict == RunVerdict::Unwatched) continue;
      if (monitor.value && outcome.verdict != RunVerdict::Error) outcome.value = at(*monitor.value);
      outcome.triggered = monitor.triggered && at(*monitor.triggered) != 0;
      outcome.faulted = record_.fault && outcome.steps == steps_;
    }
    record_.last_state = std::move(values_);
    return std::move(record_);
  }

 private:
  ir::StateView state() const { return ir::StateView(values_).first(program_.state_size); }
  ir::Value& at(ir::VarId variable) { return values_[index(variable)]; }

  void check_for_bscc() {
    const ir::State snapshot = bscc_checks_.take_snapshot(values_);
    for (const auto& [variable, value] :
         bscc_checks_.check(snapshot, steps_, check_history_, record_.outcomes))
      at(variable) = value;
    next_stop_ = bscc_checks_.next_stop(steps_);
  }

  void notify_state() {
    notify_monitors(&ir::Monitor::on_state);
    if (!record_.fault) return;
    notify_monitors(&ir::Monitor::on_fault);
    for_each_pending_monitor(
        [&](std::size_t monitor) { record_.outcomes[monitor].verdict = RunVerdict::Undecided; });
  }

  /// Notifies the monitors of the jump that is about to be made. Returns whether any of them is still
  /// pending.
  bool notify_jump(ir::ActionId action, double delay) {
    for_each_pending_monitor([&](std::size_t monitor) { ++record_.outcomes[monitor].steps; });
    at(program_.counters.action) = action;
    at(program_.counters.delay) = delay;
    notify_monitors(&ir::Monitor::on_jump);
    return !is_over();
  }

  bool tick(const ir::Script& script) {
    if (!notify_jump(ir::silent_action, 1)) return false;
    at(program_.counters.steps) = ++steps_;
    run_procedure(script.step, script.fault);
    return true;
  }

  /// Removes and returns the recorded changes up to and including `step`.
  std::span<const InputRecording::Change> take_changes_due(std::uint32_t step) {
    const auto due = static_cast<std::size_t>(
        std::ranges::upper_bound(remaining_changes_, step, {}, &InputRecording::Change::step) -
        remaining_changes_.begin());
    return std::exchange(remaining_changes_, remaining_changes_.subspan(due)).first(due);
  }

  void run_procedure(ir::ProcedureId procedure, ir::VarId fault) {
    StatementExecutor executor(program_.model, values_, &stream_);
    for (const InputRecording::Change& change : take_changes_due(steps_)) {
      input_overrides_.resize(values_.size());
      input_overrides_[index(change.input)] = change.value;
      if (steps_ == 0) at(change.input) = change.value;
    }
    executor.set_input_overrides(input_overrides_);
    if (const auto later = recording_.choices.upper_bound(steps_);
        later != recording_.choices.begin() && steps_ <= recording_.last_step)
      executor.set_draw_chooser(replay_choices(std::prev(later)->second));
    try {
      executor.call(procedure);
    } catch (const RunError& error) {
      at(fault) = 1;
      record_.fault = {error, steps_, {state().begin(), state().end()}};
    }
  }

  bool jump(const ir::GuardedCommands& commands) {
    const ir::RunCounters& clock = program_.counters;
    transitions_->enter_state(state());
    for (const ir::Assignment& derived : commands.derived_values)
      at(derived.variable) = transitions_->state()[index(derived.variable)];
    if (transitions_->is_absorbing()) notify_monitors(&ir::Monitor::on_halt);
    if (is_over()) return false;

    auto [option, action, delay] = transitions_->begin_jump(stream_);
    changes_.clear();
    const bool is_replaying = steps_ < recording_.last_step;
    if (is_replaying) action = follow_recording();
    if (!notify_jump(action, delay)) return false;
    if (!is_replaying) transitions_->finish_jump(option, stream_, changes_);
    for (const ir::VarId id : transients_) at(id) = program_.model[id].initial;
    for (const auto& [id, value] : changes_) at(id) = value;
    at(clock.steps) = ++steps_;
    at(clock.time) += delay;
    last_action_ = action;
    return true;
  }

  ir::ActionId follow_recording() {
    ir::State next(state().begin(), state().end());
    for (const InputRecording::Change& change : take_changes_due(steps_ + 1))
      next[index(change.input)] = change.value;
    const std::optional<ir::ActionId> action = transitions_->complete_successor(next);
    if (!action) throw RunError({}, "no step leads to the recorded state " + program_.model.describe(next));
    for (std::uint32_t i = 0; i < next.size(); ++i) {
      const ir::VarId id{i};
      if (next[i] != at(id) || program_.model[id].role == ir::Role::Transient)
        changes_.push_back({id, next[i]});
    }
    return *action;
  }

  template <class Action>
  void for_each_pending_monitor(Action action) {
    for (std::size_t monitor = 0; monitor < record_.outcomes.size(); ++monitor) {
      if (record_.outcomes[monitor].verdict == RunVerdict::Pending) action(monitor);
    }
  }

  void notify_monitors(ir::Block ir::Monitor::* event) {
    for_each_pending_monitor([&](std::size_t monitor) {
      try {
        const ir::Monitor& notified = program_.monitors[monitor];
        if (const std::optional<bool> holds =
                StatementExecutor(program_.model, values_).execute(notified.*event, notified.span))
          record_.outcomes[monitor].verdict = *holds ? RunVerdict::Satisfied : RunVerdict::Violated;
      } catch (const RunError& error) {
        fail(monitor, error);
      }
    });
  }

  void fail(std::size_t monitor, const RunError& error) {
    record_.outcomes[monitor].verdict = RunVerdict::Error;
    record_.failures[monitor] = {error, steps_, {state().begin(), state().end()}};
  }

  const ir::Program& program_;
  std::optional<ir::Period> tick_;
  std::span<const InputRecording::Change> remaining_changes_;
  const InputRecording& recording_;
  std::optional<TransitionEvaluator>& transitions_;
  BsccCheckSchedule& bscc_checks_;
  const std::vector<ir::VarId>& transients_;

  RandomStream stream_;
  ir::State values_;
  std::vector<VariableValue> changes_;
  std::vector<std::optional<ir::Value>> input_overrides_;
  std::uint32_t steps_;
  std::uint32_t next_stop_;
  std::optional<ir::ActionId> last_action_;
  BsccCheckHistory check_history_;
  RunRecord record_;
};

Interpreter::Interpreter(const ir::Program& program, const RunRules& rules, InputRecording recording)
    : program_(program),
      rules_(rules),
      recording_(std::move(recording)),
      bscc_checks_(program, rules.max_steps),
      transients_(program.model.variables_of(ir::Role::Transient)) {
  match(
      program.model.behaviour,
      [&](const ir::GuardedCommands& commands) {
        initial_state_ = recorded_initial_state(program.model, commands.initial_states, recording_);
        transitions_.emplace(program.model, commands);
      },
      [&](const ir::Script&) { initial_state_ = program.model.initial_state(); });
}

RunRecord Interpreter::run(const RunStart& start, const std::vector<bool>& watched,
                           const std::function<void(const VisitedState&)>& observe) {
  ActiveRun run(*this, start, watched);
  if (observe) observe(run.visited_state());
  while (!run.is_over()) {
    if (run.step() && observe) observe(run.visited_state());
  }
  return std::move(run).finish();
}

void Interpreter::simulate(RunFeed& feed, const std::vector<bool>& watched) {
  while (const std::optional<std::uint64_t> number = feed.next()) {
    ActiveRun run(*this, feed.start_of(*number), watched);
    for (; !run.is_over(); run.step()) {
      if (feed.is_cancelled()) {
        feed.abandon(run.visited_state().step);
        return;
      }
    }
    recorded_ = std::move(run).finish();
    feed.record(*number, recorded_.outcomes);
  }
}

}  // namespace assay::simulation
