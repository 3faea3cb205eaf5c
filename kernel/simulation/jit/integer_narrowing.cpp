#include "kernel/simulation/jit/integer_narrowing.h"

namespace assay::jit {

std::vector<bool> short_variables(const ir::Program& program) {
  const ir::Model& model = program.model;
  std::vector<bool> is_short(model.variables.size());
  for (std::size_t i = 0; i < program.state_size; ++i) is_short[i] = fits_a_short(model.variables[i].range);
  const auto* commands = std::get_if<ir::GuardedCommands>(&model.behaviour);
  if (commands == nullptr) return is_short;
  for (const ir::Move& move : commands->moves) {
    const auto* command = std::get_if<ir::Command>(&move);
    if (command == nullptr) continue;
    for (const ir::Branch& branch : command->branches) {
      for (const auto& [variable, value, span] : branch.update) {
        if (!fits_a_short(model.expressions[value].range)) is_short[index(variable)] = false;
      }
    }
  }
  return is_short;
}

}  // namespace assay::jit
