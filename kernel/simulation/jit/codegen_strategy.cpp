#include "kernel/simulation/jit/codegen_strategy.h"

#include <algorithm>
#include <numeric>

#include "kernel/support/match.h"

namespace assay::jit {
namespace {

/// More variables would be spilled to the stack anyway, and would have to be copied whenever the kernel is
/// entered or left.
constexpr std::size_t max_variables_in_registers = 10;

/// Moves to registers the variables that most commands use.
void promote_busiest_variables(const ir::Program& program, const ir::GuardedCommands& commands,
                               std::vector<Residence>& residences) {
  const ir::Model& model = program.model;
  std::vector<std::size_t> uses(program.state_size);
  for (const ir::Move& move : commands.moves) {
    const auto* command = std::get_if<ir::Command>(&move);
    if (command == nullptr) continue;
    for (const ir::VarId id : model.expressions.variables_read({command->guard})) ++uses[index(id)];
    for (const ir::Branch& branch : command->branches) {
      for (const ir::Assignment& assignment : branch.update) ++uses[index(assignment.variable)];
    }
  }
  std::vector<std::size_t> ranked(program.state_size);
  std::iota(ranked.begin(), ranked.end(), 0);
  std::erase_if(ranked, [&](std::size_t i) {
    return residences[i] == Residence::Registers || model.variables[i].is_array_element;
  });
  std::ranges::sort(
      ranked, [&](std::size_t a, std::size_t b) { return uses[a] != uses[b] ? uses[a] > uses[b] : a < b; });
  ranked.resize(std::min(ranked.size(), max_variables_in_registers));
  for (const std::size_t i : ranked) residences[i] = Residence::Registers;
}

}  // namespace

FrameLayout lay_out_frame(const ir::Program& program, const SteppingMethod& method, unsigned width) {
  const std::vector<ir::Variable>& variables = program.model.variables;
  std::vector<Residence> residences(variables.size(), Residence::Frame);
  for (std::size_t i = program.state_size; i < variables.size(); ++i) {
    if (!variables[i].is_array_element) residences[i] = Residence::Registers;
  }
  const auto promote_busiest = [&] {
    if (const auto* commands = std::get_if<ir::GuardedCommands>(&program.model.behaviour))
      promote_busiest_variables(program, *commands, residences);
  };
  std::size_t runtime_bytes = 0;
  match(
      method, [&](const DensePlan&) { promote_busiest(); },
      [&](const LocationChain& chain) {
        for (const auto& field : chain.control.fields)
          residences[index(field.variable)] = Residence::Registers;
        promote_busiest();
      },
      [&](const LockstepPlan& plan) {
        for (const ir::VarId id : plan.variables) residences[index(id)] = Residence::Registers;
        promote_busiest();
      },
      [&](const TablePlan& plan) {
        std::fill_n(residences.begin(), program.state_size, Residence::Runtime);
        runtime_bytes = TableLayout::size(plan);
      },
      [&](const SparsePlan&) { runtime_bytes = SparseLayout::size; });
  return {program, width, std::move(residences), runtime_bytes};
}

}  // namespace assay::jit
