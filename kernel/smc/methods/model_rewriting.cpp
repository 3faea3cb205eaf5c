#include "kernel/smc/methods/model_rewriting.h"

#include <algorithm>
#include <set>

#include "kernel/ir/effects.h"
#include "kernel/support/match.h"

namespace assay::methods {
namespace {

std::vector<ir::VarId> written_by_commands(const ir::GuardedCommands& commands) {
  std::vector<ir::VarId> written;
  for (const ir::MoveId move : commands_under(commands, commands.choices.parts)) {
    for (const ir::Branch& branch : std::get<ir::Command>(commands[move]).branches) {
      for (const ir::Assignment& assignment : branch.update) written.push_back(assignment.variable);
    }
  }
  return written;
}

}  // namespace

std::vector<ir::MoveId> commands_under(const ir::GuardedCommands& commands,
                                       const std::vector<ir::MoveId>& moves) {
  std::set<ir::MoveId> found;
  for (std::vector<ir::MoveId> pending = moves; !pending.empty();) {
    const ir::MoveId move = pending.back();
    pending.pop_back();
    match(
        commands[move], [&](const ir::Command&) { found.insert(move); },
        [&](const auto& group) { pending.insert(pending.end(), group.parts.begin(), group.parts.end()); });
  }
  return {found.begin(), found.end()};
}

std::vector<ir::VarId> changing_variables(const ir::Model& model) {
  const std::vector<ir::VarId> written = match(
      model.behaviour, [](const ir::GuardedCommands& commands) { return written_by_commands(commands); },
      [&](const ir::Script& script) { return ir::written_variables(model, model[script.step].body); });
  std::set<ir::VarId> changing;
  for (const ir::VarId id : written) {
    if (model[id].is_declared() || model[id].role == ir::Role::Hidden) changing.insert(id);
  }
  return {changing.begin(), changing.end()};
}

ir::MoveId synchronize_with_gate(ir::GuardedCommands& commands, ir::MoveId move, ir::ExprId guard,
                                 ir::Branch branch) {
  const ir::MoveId gate = commands.add(ir::Command{guard, {std::move(branch)}, {}});
  const auto* all = std::get_if<ir::Synchronization>(&commands[move]);
  ir::Synchronization gated = all != nullptr ? *all : ir::Synchronization{{move}};
  gated.parts.push_back(gate);
  return commands.add(std::move(gated));
}

ir::ExprId add_derived_value(ir::Model& model, ir::GuardedCommands& commands, ir::ExprId value,
                             const Span& span) {
  if (model.expressions.constant_value(value)) return value;
  const ir::Expr& expr = model.expressions[value];
  const ir::Range range{expr.range.low, expr.range.high};
  const ir::VarId id =
      model.add({"", expr.type, range, std::clamp(0.0, range.low, range.high), ir::Role::Transient});
  commands.derived_values.push_back({id, value, span});
  return model.read(id);
}

ir::ExprId max_of(ir::ExprPool& pool, std::span<const ir::ExprId> numbers) {
  if (numbers.size() == 1) return numbers.front();
  const ir::ExprId first_half = max_of(pool, numbers.first(numbers.size() / 2));
  return pool.binary(ir::BinaryOp::Max, first_half, max_of(pool, numbers.subspan(numbers.size() / 2)));
}

}  // namespace assay::methods
