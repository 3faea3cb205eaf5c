#include "kernel/simulation/jit/integer_narrowing.h"

#include <algorithm>

namespace assay::jit {
namespace {

std::vector<ir::Array> indexed_arrays(const ir::Model& model) {
  std::vector<ir::Array> arrays;
  for (std::uint32_t i = 0; i < model.expressions.size(); ++i) {
    if (const auto* element = std::get_if<ir::Element>(&model.expressions[ir::ExprId{i}].node))
      arrays.push_back(element->array);
  }
  for (const ir::Procedure& procedure : model.procedures) {
    for_each_statement(procedure.body, [&](const ir::Statement& statement) {
      if (const auto* assignment = std::get_if<ir::ElementAssignment>(&statement.node))
        arrays.push_back(assignment->target.array);
    });
  }
  return arrays;
}

}  // namespace

std::vector<bool> short_variables(const ir::Program& program) {
  const ir::Model& model = program.model;
  std::vector<bool> is_short(model.variables.size());
  for (std::size_t i = 0; i < program.state_size; ++i) is_short[i] = fits_a_short(model.variables[i].range);
  for (const auto& [first, size] : indexed_arrays(model)) {
    if (size > max_searched_array_size)
      std::fill_n(is_short.begin() + static_cast<std::ptrdiff_t>(index(first)), size, false);
  }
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
