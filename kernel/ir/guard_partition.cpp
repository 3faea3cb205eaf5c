#include "kernel/ir/guard_partition.h"

#include <algorithm>

namespace assay::ir {

bool do_guards_partition_states(const Model& model, const GuardedCommands& commands, const Choice& choice) {
  constexpr double max_evaluations = 4096;
  const ExprPool& pool = model.expressions;
  std::vector<ExprId> guards;
  for (const MoveId part : choice.parts) {
    const auto* command = std::get_if<Command>(&commands[part]);
    if (command == nullptr || pool[command->guard].range.may_fail) return false;
    guards.push_back(command->guard);
  }
  const std::vector<VarId> read = pool.variables_read(guards);
  auto evaluations = static_cast<double>(guards.size());
  State state(read.empty() ? 0 : index(read.back()) + 1);
  for (const VarId id : read) {
    evaluations *= model[id].type == Type::Real ? infinity : model[id].range.high - model[id].range.low + 1;
    state[index(id)] = model[id].range.low;
  }
  if (evaluations > max_evaluations) return false;

  // The states are enumerated like the readings of an odometer. This advances one digit, and returns false
  // if it has wrapped around.
  const auto advance_without_carry = [&](VarId id) {
    Value& value = state[index(id)];
    value = value < model[id].range.high ? value + 1 : model[id].range.low;
    return value != model[id].range.low;
  };
  do {
    if (std::ranges::count_if(guards, [&](ExprId guard) { return evaluate(pool, guard, state) != 0; }) != 1)
      return false;
  } while (std::ranges::any_of(read, advance_without_carry));
  return true;
}

}  // namespace assay::ir
