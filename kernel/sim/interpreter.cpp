#include "kernel/sim/interpreter.h"

#include <algorithm>
#include <utility>

namespace assay::sim {

class Interpreter::Run {
 public:
  Run(Interpreter& owner, const Start& start, const std::vector<bool>& watched)
      : program_(owner.program_),
        script_(program_.model.script),
        changes_to_come_(owner.recording_.changes),
        recording_(owner.recording_),
        transitions_(owner.transitions_),
        checkpoints_(owner.checkpoints_),
        transients_(owner.transients_),
        stream_(owner.rules_.seed, start.stream, start.phase),
        values_(start.origin.empty() ? program_.model.initial_state()
                                     : ir::State(start.origin.begin(), start.origin.end())),
        steps_(static_cast<std::uint32_t>(at(program_.clock.steps))),
        next_stop_(checkpoints_.next_stop(steps_)) {
    for (const auto& [variable, value] : start.settings) at(variable) = value;
    for (const bool is_watched : watched)
      record_.outcomes.push_back(is_watched ? Outcome{Verdict::Open, steps_} : Outcome{Verdict::Unwatched});
    record_.failures.resize(watched.size());
    if (!start.origin.empty()) return;
    if (script_) perform(script_->start);
    show_state();
  }

  bool is_over() const { return std::ranges::count(record_.outcomes, Verdict::Open, &Outcome::verdict) == 0; }
  Visit visit() const {
    const double time = script_ ? script_->tick.seconds(steps_) : values_[index(program_.clock.time)];
    return {steps_, time, last_action_, state()};
  }

  /// Returns whether the run entered a new state.
  bool step() {
    try {
      if (!(script_ ? tick() : jump())) return false;
    } catch (const RunError& error) {
      for_each_open_monitor([&](std::size_t monitor) { fail(monitor, error); });
      return false;
    }
    show_state();
    if (steps_ == next_stop_) pass_checkpoint();
    return true;
  }

  RunRecord finish() && {
    for (std::size_t i = 0; i < record_.outcomes.size(); ++i) {
      Outcome& outcome = record_.outcomes[i];
      const ir::Monitor& monitor = program_.monitors[i];
      if (outcome.verdict == Verdict::Unwatched) continue;
      if (monitor.value && outcome.verdict != Verdict::Error) outcome.value = at(*monitor.value);
      outcome.triggered = monitor.triggered && at(*monitor.triggered) != 0;
      outcome.faulted = record_.fault && outcome.steps == steps_;
    }
    record_.last_state = std::move(values_);
    return std::move(record_);
  }

 private:
  ir::StateView state() const { return ir::StateView(values_).first(program_.state_size); }
  ir::Value& at(ir::VarId variable) { return values_[index(variable)]; }

  void pass_checkpoint() {
    const ir::State snapshot = checkpoints_.snapshot_of(values_);
    for (const auto& [variable, value] : checkpoints_.inspect(snapshot, steps_, trail_, record_.outcomes))
      at(variable) = value;
    next_stop_ = checkpoints_.next_stop(steps_);
  }

  void show_state() {
    tell_monitors(&ir::Monitor::on_state);
    if (!record_.fault) return;
    tell_monitors(&ir::Monitor::on_fault);
    for_each_open_monitor(
        [&](std::size_t monitor) { record_.outcomes[monitor].verdict = Verdict::Undecided; });
  }

  /// Notifies the monitors of the jump that is about to be made. Returns whether any of them is still
  /// pending.
  bool announce_jump(ir::ActionId action, double delay) {
    for_each_open_monitor([&](std::size_t monitor) { ++record_.outcomes[monitor].steps; });
    at(program_.clock.action) = action;
    at(program_.clock.delay) = delay;
    tell_monitors(&ir::Monitor::on_jump);
    return !is_over();
  }

  bool tick() {
    if (!announce_jump(ir::silent_action, 1)) return false;
    at(program_.clock.steps) = ++steps_;
    perform(script_->step);
    return true;
  }

  /// Removes and returns the recorded changes up to and including `step`.
  std::span<const Recording::Change> changes_by(std::uint32_t step) {
    const auto due = static_cast<std::size_t>(
        std::ranges::upper_bound(changes_to_come_, step, {}, &Recording::Change::step) -
        changes_to_come_.begin());
    return std::exchange(changes_to_come_, changes_to_come_.subspan(due)).first(due);
  }

  void perform(ir::ProcedureId procedure) {
    Executor executor(program_.model, values_, &stream_);
    for (const Recording::Change& change : changes_by(steps_)) {
      stand_ins_.resize(values_.size());
      stand_ins_[index(change.input)] = change.value;
      if (steps_ == 0) at(change.input) = change.value;
    }
    executor.stand_in(stand_ins_);
    if (const auto later = recording_.choices.upper_bound(steps_);
        later != recording_.choices.begin() && steps_ <= recording_.last_step)
      executor.leave_draws_to(following(std::prev(later)->second));
    try {
      executor.call(procedure);
    } catch (const RunError& error) {
      at(script_->fault) = 1;
      record_.fault = {error, steps_, {state().begin(), state().end()}};
    }
  }

  bool jump() {
    const ir::Clock& clock = program_.clock;
    transitions_.enter(state());
    for (const ir::Assignment& derived : program_.model.derived)
      at(derived.variable) = transitions_.state()[index(derived.variable)];
    if (transitions_.is_final()) tell_monitors(&ir::Monitor::on_halt);
    if (is_over()) return false;

    auto [option, action, delay] = transitions_.begin_jump(stream_);
    changes_.clear();
    const bool is_led = steps_ < recording_.last_step;
    if (is_led) action = follow_recording();
    if (!announce_jump(action, delay)) return false;
    if (!is_led) transitions_.finish_jump(option, stream_, changes_);
    for (const ir::VarId id : transients_) at(id) = program_.model[id].initial;
    for (const auto& [id, value] : changes_) at(id) = value;
    at(clock.steps) = ++steps_;
    at(clock.time) += delay;
    last_action_ = action;
    return true;
  }

  ir::ActionId follow_recording() {
    ir::State next(state().begin(), state().end());
    for (const Recording::Change& change : changes_by(steps_ + 1)) next[index(change.input)] = change.value;
    const std::optional<ir::ActionId> action = transitions_.complete(next);
    if (!action) throw RunError({}, "no step leads to the recorded state " + program_.model.describe(next));
    for (std::uint32_t i = 0; i < next.size(); ++i) {
      const ir::VarId id{i};
      if (next[i] != at(id) || program_.model[id].role == ir::Role::Transient)
        changes_.push_back({id, next[i]});
    }
    return *action;
  }

  template <class Action>
  void for_each_open_monitor(Action action) {
    for (std::size_t monitor = 0; monitor < record_.outcomes.size(); ++monitor) {
      if (record_.outcomes[monitor].verdict == Verdict::Open) action(monitor);
    }
  }

  void tell_monitors(ir::Block ir::Monitor::* event) {
    for_each_open_monitor([&](std::size_t monitor) {
      try {
        const ir::Monitor& told = program_.monitors[monitor];
        if (const std::optional<bool> holds =
                Executor(program_.model, values_).execute(told.*event, told.span))
          record_.outcomes[monitor].verdict = *holds ? Verdict::Satisfied : Verdict::Violated;
      } catch (const RunError& error) {
        fail(monitor, error);
      }
    });
  }

  void fail(std::size_t monitor, const RunError& error) {
    record_.outcomes[monitor].verdict = Verdict::Error;
    record_.failures[monitor] = {error, steps_, {state().begin(), state().end()}};
  }

  const ir::Program& program_;
  const std::optional<ir::Script>& script_;
  std::span<const Recording::Change> changes_to_come_;
  const Recording& recording_;
  Transitions& transitions_;
  Checkpoints& checkpoints_;
  const std::vector<ir::VarId>& transients_;

  Stream stream_;
  ir::State values_;
  std::vector<Setting> changes_;
  std::vector<std::optional<ir::Value>> stand_ins_;
  std::uint32_t steps_;
  std::uint32_t next_stop_;
  std::optional<ir::ActionId> last_action_;
  Trail trail_;
  RunRecord record_;
};

Interpreter::Interpreter(const ir::Program& program, const RunRules& rules, Recording recording)
    : program_(program),
      rules_(rules),
      recording_(std::move(recording)),
      transitions_(program.model),
      checkpoints_(program, rules.max_steps),
      transients_(program.model.variables_of(ir::Role::Transient)) {}

RunRecord Interpreter::run(const Start& start, const std::vector<bool>& watched,
                           const std::function<void(const Visit&)>& observe) {
  Run run(*this, start, watched);
  if (observe) observe(run.visit());
  while (!run.is_over()) {
    if (run.step() && observe) observe(run.visit());
  }
  return std::move(run).finish();
}

void Interpreter::simulate(RunFeed& feed, const std::vector<bool>& watched) {
  while (const std::optional<std::uint64_t> number = feed.next()) {
    Run run(*this, feed.start_of(*number), watched);
    for (; !run.is_over(); run.step()) {
      if (feed.is_cancelled()) return;
    }
    recorded_ = std::move(run).finish();
    feed.record(*number, recorded_.outcomes);
  }
}

}  // namespace assay::sim
