#include "kernel/smc/methods/choice_detection.h"

#include "kernel/ir/enabling_rule.h"
#include "kernel/support/errors.h"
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

}  // namespace

ExprId choice_condition(ir::Model& model) {
  const ir::GuardedCommands& commands = model.commands();
  ir::Choice options = commands.choices;
  options.parts.resize(commands.nondeterministic_choices);
  return has_several_combinations(model.expressions, commands, options);
}

// A state whose choices all stay in it is absorbing, so the monitor decides there before any jump.
void stop_at_choices(ir::Program& program, ExprId has_choice) {
  ir::ExprPool& pool = program.model.expressions;
  ir::Monitor& monitor = program.monitors.back();
  ensure(!monitor.triggered, "a Markov model's property has a trigger");
  monitor.triggered = program.model.add({"met a choice", ir::Type::Bool, {0, 1}});
  const ir::Block stop{{ir::Assignment{*monitor.triggered, pool.boolean(true)}},
                       {ir::Decide{pool.boolean(false)}}};
  monitor.on_jump = ir::Block{{ir::If{has_choice, stop}}} + monitor.on_jump;
  // A scheduler could keep a run within a part of a BSCC that has a choice.
  if (monitor.bscc_rule) monitor.bscc_rule->escape = pool.either(monitor.bscc_rule->escape, has_choice);
}

bool meets_choices(const QueryContext& context, const SimulatorFactory& factory) {
  constexpr std::uint32_t step_cap = 1U << 16U;
  const PlainProgram plain = make_plain_program(context, {.stops_at_choices = true});
  BatchSimulator simulator =
      factory.create(plain.program, {context.rules.seed, std::min(step_cap, context.rules.max_steps)});
  std::uint64_t stopped_runs = 0;
  // Most models that have choices show one in the first few runs.
  for (std::uint32_t runs = 16; runs <= 4096 && stopped_runs == 0; runs *= 16) {
    const auto start_of = [&](std::uint64_t run) {
      return simulation::RunStart{run, encode_phase(StreamPhase::ChoiceDetection, runs)};
    };
    const auto record = [&](std::uint64_t, const simulation::RunOutcome& outcome) {
      stopped_runs += outcome.triggered ? 1 : 0;
    };
    factory.log.step_changing([&] { simulator.run(runs, start_of, record); }, stopped_runs);
  }
  return stopped_runs > 0;
}

}  // namespace assay::methods
