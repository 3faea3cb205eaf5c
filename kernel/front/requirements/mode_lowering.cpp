#include "kernel/front/requirements/mode_lowering.h"

#include <fmt/format.h>

#include "kernel/front/requirements/decisions.h"
#include "kernel/front/requirements/flows.h"
#include "kernel/front/requirements/functions.h"
#include "kernel/front/requirements/timing.h"
#include "kernel/front/requirements/transitions.h"

namespace assay::requirements {
namespace {

using ir::Assignment;
using ir::Block;

class BehaviourLowering {
 public:
  explicit BehaviourLowering(Scope& scope)
      : scope_(scope),
        model_(scope.model()),
        errors_(scope.workspace().errors),
        modes_(scope.modes()),
        statements_(scope) {}

  Behaviour lower() {
    Block tick = in_active_modes(&BehaviourLowering::guards);
    tick = std::move(tick) + in_active_modes(&BehaviourLowering::tasks);
    tick = std::move(tick) + lower_flows(scope_);
    tick = std::move(tick) + lower_transitions(scope_, statements_);
    for (Mode* mode : modes_.all()) lower_entry_and_exit(*mode);
    // The timers that each mode needs are known only after all of the code above has been lowered.
    for (Mode* mode : modes_.all()) reset_timers_on_exit(*mode);
    Behaviour behaviour{.tick = in_active_modes(&BehaviourLowering::ageing) + tick};
    for (const Mode* mode : modes_entered(modes_.root(), modes_.root()))
      behaviour.start.push_back({ir::Call{mode->enter}});
    try_out_the_rest();
    return behaviour;
  }

 private:
  Block in_active_modes(Block (BehaviourLowering::*part)(Mode&)) {
    return modes_.in_active_modes([&](Mode& mode) { return (this->*part)(mode); });
  }

  Block ageing(Mode& mode) {
    Block block;
    for (const auto& [most, age] : mode.ages)
      block.push_back({Assignment{age, count_up_to(model_, age, most)}});
    return block;
  }

  Block guards(Mode& mode) {
    Block block;
    for (const ast::Expression& guard : mode.syntax->guards) {
      errors_.attempt([&] {
        Place place = in_code_of(scope_, mode).forbidding_draws("in a guard");
        place.probes = &block;
        const ir::ExprId holds = lower_decision(guard, DecisionKind::Guard, place);
        block.push_back({ir::Check{
            holds,
            fmt::format("the guard of the active mode '{}{}' does not hold", scope_.prefix(), mode.path),
            {},
            guard.span}});
      });
    }
    return block;
  }

  Block tasks(Mode& mode) {
    Block block;
    for (const ast::Task& task : mode.syntax->tasks) {
      Schedule schedule;
      errors_.attempt([&] { schedule = lower_schedule(task.schedule, scope_); });
      Place place = in_code_of(scope_, mode);
      place.period = schedule.period;
      block.push_back({ir::If{is_due(mode, schedule), statements_.lower_block(task.body, place)}});
    }
    for (const auto& [period, phase] : mode.phases)
      block.push_back({Assignment{phase, count_round(model_, phase, period)}});
    return block;
  }

  ir::ExprId is_due(Mode& mode, const Schedule& schedule) {
    if (schedule.period == 1) return model_.expressions.boolean(true);
    const auto [phase, is_new] = mode.phases.try_emplace(schedule.period);
    if (is_new) phase->second = add_counter(model_, schedule.period - 1);
    return has_value(model_, phase->second, schedule.offset);
  }

  void lower_entry_and_exit(Mode& mode) {
    Reliance reliance;
    Place place = in_code_of(scope_, mode, true);
    place.reliance = &reliance;
    Block entry;
    for (const ast::Block& written : mode.syntax->entries)
      entry = std::move(entry) + statements_.lower_block(written, place);
    scope_.workspace().entries_look_back = scope_.workspace().entries_look_back || reliance.on_period;
    place = in_code_of(scope_, mode);
    Block exit = modes_.dispatch(mode, [](const Mode& inner) { return Block{{ir::Call{inner.leave}}}; });
    for (const ast::Block& written : mode.syntax->exits)
      exit = std::move(exit) + statements_.lower_block(written, place);
    model_[mode.enter].body = std::move(entry);
    model_[mode.leave].body = std::move(exit);
  }

  void reset_timers_on_exit(const Mode& mode) {
    for (const auto* timers : {&mode.ages, &mode.phases}) {
      for (const auto& [count, timer] : *timers)
        model_[mode.leave].body.push_back(
            {Assignment{timer, model_.expressions.constant(model_[timer].type, 0)}});
    }
  }

  /// Reports errors in modules, functions and labels even if nothing uses them. Their draws and history
  /// updates are discarded.
  void try_out_the_rest() {
    Block draws;
    Recorder recorder(model_);
    const Place trial{.scope = &scope_, .recorder = &recorder, .draws = &draws, .is_trial = true};
    statements_.try_out_the_rest(trial);
    for (const ast::Function& function : scope_.syntax().functions)
      errors_.attempt([&] { try_out(function, trial); });
    for (const ast::Definition& label : scope_.syntax().labels) {
      errors_.attempt([&] { requirements::lower(label.body, trial.forbidding_draws("in a label")); });
    }
  }

  Scope& scope_;
  ir::Model& model_;
  Diagnostics& errors_;
  ModeTree& modes_;
  StatementLowering statements_;
};

}  // namespace

Behaviour lower_behaviour(Scope& scope) { return BehaviourLowering(scope).lower(); }

}  // namespace assay::requirements
