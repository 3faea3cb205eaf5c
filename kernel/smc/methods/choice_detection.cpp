#include "kernel/smc/methods/choice_detection.h"

#include "kernel/ir/enabling_rule.h"
#include "kernel/smc/methods/partial_order_reduction.h"
#include "kernel/support/match.h"

namespace assay::methods {
namespace {

using ir::ExprId;

ExprId has_several_combinations(ir::ExprPool& pool, const ir::GuardedCommands& commands,
                                const ir::Move& move) {
  const auto in_any_part = [&](const std::vector<ir::MoveId>& parts) {
    std::vector<ExprId> conditions;
    conditions.reserve(parts.size());
    for (const ir::MoveId part : parts)
      conditions.push_back(has_several_combinations(pool, commands, commands[part]));
    return pool.any_of(conditions);
  };
  return match(
      move, [&](const ir::Command&) { return pool.boolean(false); },
      [&](const ir::Choice& choice) {
        std::vector<ExprId> counts;
        counts.reserve(choice.parts.size());
        for (const ir::MoveId part : choice.parts)
          counts.push_back(pool.select(enabling_condition(pool, commands, part), pool.real(1), pool.real(0)));
        const ExprId has_several_parts = pool.binary(ir::BinaryOp::Less, pool.real(1), pool.sum_of(counts));
        return pool.either(has_several_parts, in_any_part(choice.parts));
      },
      [&](const ir::Synchronization& synchronization) {
        const ExprId is_enabled = enabled_by_parts(
            pool, move, [&](ir::MoveId part) { return enabling_condition(pool, commands, part); });
        return pool.both(is_enabled, in_any_part(synchronization.parts));
      });
}

bool passes_trial_runs(const QueryContext& context, const Tuning& tuning, const SimulatorFactory& factory) {
  // A run that is still undecided after so many steps may be on a cycle of safe moves.
  const std::uint32_t step_cap = tuning.reduces_choices ? 1U << 18U : 1U << 16U;
  const PlainProgram plain = make_plain_program(context, tuning);
  BatchSimulator simulator =
      factory.create(plain.program, {context.rules.seed, std::min(step_cap, context.rules.max_steps)});
  std::uint64_t stopped_runs = 0;
  // Most models that have choices show one in the first few runs.
  for (std::uint32_t runs = 16; runs <= 4096 && stopped_runs == 0; runs *= 16) {
    const auto start_of = [&](std::uint64_t run) {
      return simulation::RunStart{run, encode_phase(StreamPhase::ChoiceDetection, runs)};
    };
    const auto record = [&](std::uint64_t, const simulation::RunOutcome& outcome) {
      const bool may_circle = tuning.reduces_choices && outcome.verdict == simulation::RunVerdict::Undecided;
      stopped_runs += outcome.triggered || may_circle ? 1 : 0;
    };
    factory.log.step_changing([&] { simulator.run(runs, start_of, record); }, stopped_runs);
  }
  return stopped_runs == 0;
}

bool has_safe_moves(const QueryContext& context) {
  ir::Model model = context.model;
  const ExprId has_safe_move =
      prefer_safe_moves(model, Visibility(model, context.query, context.horizon, context.optimum));
  return model.expressions.constant_value(has_safe_move) != 0;
}

}  // namespace

std::optional<ChoiceConditions> prepare_choices(ir::Model& model, const Tuning& tuning,
                                                const logic::Query& query, logic::Horizon horizon,
                                                Optimum optimum) {
  if (!tuning.stops_at_choices) return std::nullopt;
  ir::ExprPool& pool = model.expressions;
  const ir::GuardedCommands& commands = model.commands();
  ir::Choice options = commands.choices;
  options.parts.resize(commands.nondeterministic_choices);
  const ExprId has_choice = has_several_combinations(pool, commands, options);
  if (!tuning.reduces_choices) return ChoiceConditions{has_choice, has_choice};
  const ExprId has_safe_move = prefer_safe_moves(model, Visibility(model, query, horizon, optimum));
  return ChoiceConditions{has_choice, pool.both(pool.negation(has_safe_move), has_choice)};
}

// A state whose choices all stay in it is absorbing, so the monitor decides there before any jump.
void stop_at_choices(ir::Program& program, const ChoiceConditions& choices) {
  ir::ExprPool& pool = program.model.expressions;
  ir::Monitor& monitor = program.monitors.back();
  monitor.triggered = program.model.add({"met a choice", ir::Type::Bool, {0, 1}});
  const ir::Block stop{{ir::Assignment{*monitor.triggered, pool.boolean(true)}},
                       {ir::Decide{pool.boolean(false)}}};
  monitor.on_jump = ir::Block{{ir::If{choices.stops_a_run, stop}}} + monitor.on_jump;
  // A scheduler could keep a run within a part of a BSCC that has a choice, or leave a cycle of safe moves.
  if (monitor.bscc_rule)
    monitor.bscc_rule->escape = pool.either(monitor.bscc_rule->escape, choices.has_choice);
}

std::optional<Tuning> avoid_scheduler(const QueryContext& context, const SimulatorFactory& factory) {
  for (const bool reduces_choices : {false, true}) {
    if (reduces_choices && !has_safe_moves(context)) break;
    Tuning tuning{.stops_at_choices = true, .reduces_choices = reduces_choices};
    if (passes_trial_runs(context, tuning, factory)) return tuning;
  }
  return std::nullopt;
}

}  // namespace assay::methods
