// A mode has two kinds of timer. An *age counter* counts the ticks since the mode was entered, for `after`
// and `first`. A *phase counter* counts modulo the period of a task, and says when the task is due.

#include "kernel/frontends/req/mode_lowering.h"

#include <fmt/format.h>

#include "kernel/frontends/req/decisions.h"
#include "kernel/frontends/req/flows.h"
#include "kernel/frontends/req/functions.h"
#include "kernel/frontends/req/timing.h"
#include "kernel/frontends/req/transitions.h"

namespace assay::req {
namespace {

using ir::Assignment;
using ir::Block;

class BehaviourLowering {
 public:
  explicit BehaviourLowering(InstanceScope& scope)
      : scope_(scope),
        model_(scope.model()),
        errors_(scope.workspace().errors),
        modes_(scope.modes()),
        statements_(scope) {}

  InstanceBehaviour lower() {
    Block tick = in_active_modes(&BehaviourLowering::guards);
    tick = std::move(tick) + in_active_modes(&BehaviourLowering::tasks);
    tick = std::move(tick) + lower_flows(scope_);
    tick = std::move(tick) + lower_transitions(scope_, statements_);
    for (ModeNode* mode : modes_.all()) lower_entry_and_exit(*mode);
    // The timers that each mode needs are known only after all of the code above has been lowered.
    for (ModeNode* mode : modes_.all()) reset_timers_on_exit(*mode);
    InstanceBehaviour behaviour{.tick = in_active_modes(&BehaviourLowering::advance_age_counters) + tick};
    for (const ModeNode* mode : modes_entered(modes_.root(), modes_.root()))
      behaviour.start.push_back({ir::Call{mode->enter}});
    check_unused_definitions();
    return behaviour;
  }

 private:
  Block in_active_modes(Block (BehaviourLowering::*part)(ModeNode&)) {
    return modes_.in_active_modes([&](ModeNode& mode) { return (this->*part)(mode); });
  }

  Block advance_age_counters(ModeNode& mode) {
    Block block;
    for (const auto& [limit, age] : mode.age_counters)
      block.push_back({Assignment{age, increment_saturating(model_, age, limit)}});
    return block;
  }

  Block guards(ModeNode& mode) {
    Block block;
    for (const ast::Expression& guard : mode.syntax->guards) {
      errors_.attempt([&] {
        LoweringContext context = context_for(scope_, mode).forbidding_draws("in a guard");
        context.probes = &block;
        const ir::ExprId holds = lower_decision(guard, DecisionKind::Guard, context);
        block.push_back({ir::Check{
            holds,
            fmt::format("the guard of the active mode '{}{}' does not hold", scope_.prefix(), mode.path),
            {},
            guard.span}});
      });
    }
    return block;
  }

  Block tasks(ModeNode& mode) {
    Block block;
    for (const ast::Task& task : mode.syntax->tasks) {
      TickSchedule schedule;
      errors_.attempt([&] { schedule = lower_schedule(task.schedule, scope_); });
      LoweringContext context = context_for(scope_, mode);
      context.period = schedule.period;
      block.push_back({ir::If{is_due(mode, schedule), statements_.lower_block(task.body, context)}});
    }
    for (const auto& [period, phase] : mode.phase_counters)
      block.push_back({Assignment{phase, increment_modulo(model_, phase, period)}});
    return block;
  }

  ir::ExprId is_due(ModeNode& mode, const TickSchedule& schedule) {
    if (schedule.period == 1) return model_.expressions.boolean(true);
    model_.script().task_periods.insert(schedule.period);
    const auto [phase, is_new] = mode.phase_counters.try_emplace(schedule.period);
    if (is_new) phase->second = add_counter(model_, schedule.period - 1);
    return has_value(model_, phase->second, schedule.offset);
  }

  void lower_entry_and_exit(ModeNode& mode) {
    ContextDependence dependence;
    LoweringContext context = context_for(scope_, mode, true);
    context.dependence = &dependence;
    Block entry;
    for (const ast::Block& written : mode.syntax->entries)
      entry = std::move(entry) + statements_.lower_block(written, context);
    scope_.workspace().entry_blocks_use_history =
        scope_.workspace().entry_blocks_use_history || dependence.on_period;
    context = context_for(scope_, mode);
    Block exit = modes_.dispatch(mode, [](const ModeNode& inner) { return Block{{ir::Call{inner.leave}}}; });
    for (const ast::Block& written : mode.syntax->exits)
      exit = std::move(exit) + statements_.lower_block(written, context);
    model_[mode.enter].body = std::move(entry);
    model_[mode.leave].body = std::move(exit);
  }

  void reset_timers_on_exit(const ModeNode& mode) {
    for (const auto* timers : {&mode.age_counters, &mode.phase_counters}) {
      for (const auto& [count, timer] : *timers)
        model_[mode.leave].body.push_back(
            {Assignment{timer, model_.expressions.constant(model_[timer].type, 0)}});
    }
  }

  /// Reports errors in modules, functions and labels even if nothing uses them. Their draws and history
  /// updates are discarded.
  void check_unused_definitions() {
    Block draws;
    HistoryRecorder recorder(model_);
    const LoweringContext check_context{
        .scope = &scope_, .recorder = &recorder, .draws = &draws, .is_check_only = true};
    statements_.check_uncalled_modules(check_context);
    for (const ast::Function& function : scope_.syntax().functions)
      errors_.attempt([&] { check_function(function, check_context); });
    for (const ast::Definition& label : scope_.syntax().labels) {
      errors_.attempt([&] { req::lower(label.body, check_context.forbidding_draws("in a label")); });
    }
  }

  InstanceScope& scope_;
  ir::Model& model_;
  Diagnostics& errors_;
  ModeTree& modes_;
  StatementLowering statements_;
};

}  // namespace

InstanceBehaviour lower_behaviour(InstanceScope& scope) { return BehaviourLowering(scope).lower(); }

}  // namespace assay::req
