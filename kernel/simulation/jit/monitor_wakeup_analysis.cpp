#include "kernel/simulation/jit/monitor_wakeup_analysis.h"

#include <algorithm>

#include "kernel/ir/interval_evaluator.h"

namespace assay::jit {
namespace {

/// Returns true if the block only branches and decides, and reads only variables that the step does not
/// assign.
bool reads_only_unchanged(const ir::Block& block, const ir::Program& program,
                          const AssignedRanges& assigned) {
  std::vector<ir::ExprId> expressions;
  bool only_decides = true;
  for_each_statement(block, [&](const ir::Statement& statement) {
    only_decides = only_decides && (std::holds_alternative<ir::If>(statement.node) ||
                                    std::holds_alternative<ir::Decide>(statement.node));
    std::ranges::copy(expressions_of(statement), std::back_inserter(expressions));
  });
  return only_decides &&
         std::ranges::all_of(program.model.expressions.variables_read(expressions), [&](ir::VarId id) {
           return index(id) < program.state_size && program.model[id].is_declared() && !assigned.contains(id);
         });
}

bool is_skipped(const ir::Block& block, const ir::AbstractState& known) {
  return std::ranges::all_of(block, [&](const ir::Statement& statement) {
    const auto* branch = std::get_if<ir::If>(&statement.node);
    if (branch == nullptr) return false;
    const ir::Range condition = known.range_of(branch->condition);
    return !condition.may_fail && (condition.high == 0 || is_skipped(branch->then, known)) &&
           (condition.low == 1 || is_skipped(branch->otherwise, known));
  });
}

}  // namespace

bool may_wake_monitor(const ir::Block& on_state, const ir::Program& program, const ir::AbstractState& before,
                      const AssignedRanges& assigned) {
  ir::AbstractState after(program.model);
  for (auto [variable, range] : before.bounds()) {
    if (const auto given = assigned.find(variable); given != assigned.end())
      range = hull(range, given->second);
    after.constrain(variable, range);
  }
  return !is_skipped(on_state, after) && !reads_only_unchanged(on_state, program, assigned);
}

}  // namespace assay::jit
