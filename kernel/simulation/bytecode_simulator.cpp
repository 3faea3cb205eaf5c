#include "kernel/simulation/bytecode_simulator.h"

#include "kernel/ir/maximal_progress.h"
#include "kernel/simulation/incremental_transition_evaluator.h"
#include "kernel/simulation/interpreter.h"
#include "kernel/support/match.h"

namespace assay::simulation {
namespace {

constexpr std::uint32_t steps_between_cancel_checks = 256;

/// If a run throws RunError, the interpreter repeats it and reports the exact outcome.
class BytecodeSimulator final : public Simulator {
 public:
  BytecodeSimulator(const ir::Program& program, const ir::GuardedCommands& commands, const RunRules& rules)
      : program_(program),
        model_(program.model),
        time_(commands.time),
        rules_(rules),
        bscc_checks_(program, rules.max_steps),
        transients_(model_.variables_of(ir::Role::Transient)),
        monitor_variables_(program.history_variables()),
        initial_(model_.initial_state()),
        bytecode_(model_),
        is_assigned_(model_.variables.size()),
        outcomes_(program.monitors.size()) {
    for (auto i = static_cast<std::uint32_t>(program.state_size); i < model_.variables.size(); ++i) {
      const ir::Variable& variable = model_.variables[i];
      if (variable.role != ir::Role::Scratch || !variable.is_array_element)
        monitor_variables_.push_back(ir::VarId{i});
    }

    compile_routines(commands);
    values_ = bytecode_.variables();
  }

  void simulate(RunFeed& feed, const std::vector<bool>& watched) override {
    while (const std::optional<std::uint64_t> run = feed.next()) {
      try {
        for (begin_run(feed.start_of(*run), watched); !pending_.empty(); step()) {
          if (steps_ % steps_between_cancel_checks == 0 && feed.is_cancelled()) {
            feed.abandon(steps_);
            return;
          }
        }
        finish_run();
      } catch (const RunError&) {
        if (!interpreter_) interpreter_.emplace(program_, rules_);
        fallback_record_ = interpreter_->run(feed.start_of(*run), watched);
      }
      feed.record(*run, fallback_record_ ? fallback_record_->outcomes : outcomes_);
    }
  }

  ir::State last_state() const override {
    return fallback_record_ ? fallback_record_->last_state : ir::State(values_.begin(), values_.end());
  }

 private:
  using Routine = std::optional<Bytecode::Address>;
  struct MonitorRoutines {
    std::size_t monitor;
    Routine on_state, on_halt, on_jump;
  };

  void compile_routines(const ir::GuardedCommands& commands) {
    // The evaluator handles the moves and their actions.
    const auto& [time, moves, choices, choice_actions, actions, nondeterministic_choices, derived_values,
                 urgent, initial_states] = commands;
    require_maximal_progress_applied(time, nondeterministic_choices);
    ir::require_one_initial_state(initial_states);
    BytecodeCompiler compiler(bytecode_);
    moves_.emplace(model_, commands, bytecode_, compiler);
    const auto compile = [&](const ir::Block& block) {
      return block.empty() ? Routine() : compiler.compile_block(block);
    };
    for (const ir::Monitor& monitor : program_.monitors) {
      monitor_routines_.push_back({monitor_routines_.size(), compile(monitor.on_state),
                                   compile(monitor.on_halt), compile(monitor.on_jump)});
    }
    for (const ir::Assignment& derived : derived_values)
      derived_.emplace_back(derived.variable, compiler.compile_expression(derived.value));
    if (urgent) urgent_ = compiler.compile_condition(*urgent);
  }

  ir::Value& at(ir::VarId variable) { return values_[index(variable)]; }

  [[gnu::always_inline]] void assign(ir::VarId variable, ir::Value value) {
    at(variable) = value;
    moves_->mark_changed(variable, value);
    if (std::exchange(is_assigned_[index(variable)], 1) == 0) assigned_.push_back(variable);
  }

  void begin_run(const RunStart& start, const std::vector<bool>& watched) {
    fallback_record_.reset();
    for (const ir::VarId id : assigned_) {
      assign(id, initial_[index(id)]);
      is_assigned_[index(id)] = 0;
    }
    assigned_.clear();
    for (const ir::VarId id : monitor_variables_) at(id) = initial_[index(id)];
    for (std::uint32_t i = 0; i < start.resume_state.size(); ++i) assign(ir::VarId{i}, start.resume_state[i]);
    steps_ = static_cast<std::uint32_t>(at(program_.counters.steps));
    for (const auto& [variable, value] : start.settings) assign(variable, value);

    bytecode_.stream() = RandomStream(rules_.seed, start.stream, start.phase);
    next_stop_ = bscc_checks_.next_stop(steps_);
    check_history_.clear();
    pending_.clear();
    for (std::size_t i = 0; i < watched.size(); ++i) {
      outcomes_[i] = {watched[i] ? RunVerdict::Pending : RunVerdict::Unwatched};
      if (watched[i]) pending_.push_back(monitor_routines_[i]);
    }
    if (start.resume_state.empty()) notify_monitors(&MonitorRoutines::on_state, steps_);
  }

  void step() {
    const ir::RunCounters& clock = program_.counters;
    IncrementalTransitionEvaluator& moves = *moves_;
    for (const auto& [id, routine] : derived_) assign(id, bytecode_.run(routine));
    moves.enter_state();
    if (moves.is_absorbing()) notify_monitors(&MonitorRoutines::on_halt, steps_);
    if (pending_.empty()) return;

    const IncrementalTransitionEvaluator::Node option = moves.choose_option();
    double delay = time_ == ir::Time::Continuous ? bytecode_.stream().exponential() / moves.total() : 1;
    if (urgent_ && bytecode_.run(*urgent_) != 0) delay = 0;
    at(clock.action) = moves.action_of(option);
    at(clock.delay) = delay;
    notify_monitors(&MonitorRoutines::on_jump, steps_ + 1);
    if (pending_.empty()) return;

    bytecode_.changes().clear();
    moves.take(option);
    for (const ir::VarId id : transients_) assign(id, initial_[index(id)]);
    for (const auto& [id, value] : bytecode_.changes()) assign(id, value);
    at(clock.steps) = ++steps_;
    at(clock.time) += delay;
    notify_monitors(&MonitorRoutines::on_state, steps_);
    if (steps_ == next_stop_ && !pending_.empty()) check_for_bscc();
  }

  void check_for_bscc() {
    const ir::State snapshot = bscc_checks_.take_snapshot(values_);
    for (const auto& [variable, value] : bscc_checks_.check(snapshot, steps_, check_history_, outcomes_))
      at(variable) = value;
    drop_decided();
    next_stop_ = bscc_checks_.next_stop(steps_);
  }

  [[gnu::always_inline]] void notify_monitors(Routine MonitorRoutines::* event, std::uint32_t steps) {
    bool has_any_decided = false;
    for (const MonitorRoutines& routines : pending_) {
      const Routine& routine = routines.*event;
      if (const ir::Value holds = routine ? bytecode_.run(*routine) : Bytecode::no_result;
          holds != Bytecode::no_result) {
        outcomes_[routines.monitor] = {holds != 0 ? RunVerdict::Satisfied : RunVerdict::Violated, steps};
        has_any_decided = true;
      }
    }
    if (has_any_decided) drop_decided();
  }

  void drop_decided() {
    std::erase_if(pending_, [&](const MonitorRoutines& each) {
      return outcomes_[each.monitor].verdict != RunVerdict::Pending;
    });
  }

  void finish_run() {
    for (std::size_t i = 0; i < outcomes_.size(); ++i) {
      const ir::Monitor& monitor = program_.monitors[i];
      if (outcomes_[i].verdict == RunVerdict::Unwatched) continue;
      if (monitor.value) outcomes_[i].value = at(*monitor.value);
      outcomes_[i].triggered = monitor.triggered && at(*monitor.triggered) != 0;
    }
  }

  const ir::Program& program_;
  const ir::Model& model_;
  ir::Time time_;
  RunRules rules_;
  std::optional<Interpreter> interpreter_;
  BsccCheckSchedule bscc_checks_;
  std::vector<ir::VarId> transients_;
  std::vector<ir::VarId> monitor_variables_;  // Includes the run counters.
  ir::State initial_;

  Bytecode bytecode_;
  std::optional<IncrementalTransitionEvaluator> moves_;
  std::vector<MonitorRoutines> monitor_routines_;
  std::vector<std::pair<ir::VarId, Bytecode::Address>> derived_;
  Routine urgent_;

  std::span<ir::Value> values_;
  // The variables assigned in this run. Only they must be reset for the next.
  std::vector<ir::VarId> assigned_;
  std::vector<std::uint8_t> is_assigned_;
  BsccCheckHistory check_history_;
  std::uint32_t steps_ = 0, next_stop_ = 0;
  std::vector<RunOutcome> outcomes_;
  std::vector<MonitorRoutines> pending_;
  std::optional<RunRecord> fallback_record_;
};

}  // namespace

std::unique_ptr<Simulator> make_scalar_simulator(const ir::Program& program, const RunRules& rules) {
  using Made = std::unique_ptr<Simulator>;
  return match(
      program.model.behaviour,
      [&](const ir::GuardedCommands& commands) -> Made {
        return std::make_unique<BytecodeSimulator>(program, commands, rules);
      },
      [&](const ir::Script&) -> Made { return std::make_unique<Interpreter>(program, rules); });
}

}  // namespace assay::simulation
