#pragma once

#include <set>
#include <vector>

#include "kernel/ir/program.h"

/// Static analysis of the effects of statements: what they read, write and draw, and whether they can fail.
namespace assay::ir {

/// Considers only the statement itself, and not its nested blocks or the procedure that it calls.
bool may_fail(const Model& model, const Statement& statement);

/// Returns the variables that the statement itself may write, by an assignment, a draw or a failed call.
std::vector<VarId> targets_of(const Statement& statement);

/// Visits once each statement that the block may execute, including those of the procedures that it calls.
void for_each_reachable_statement(const Model& model, const Block& block,
                                  const std::function<void(const Statement&)>& visit);

/// Returns the roots, and the procedures that they call directly or indirectly.
std::set<ProcedureId> reachable_procedures(const Model& model, const std::vector<ProcedureId>& roots);

/// Returns the variables that the block may write, sorted by id. Draws do not count as writes.
std::vector<VarId> written_variables(const Model& model, const Block& block);

std::vector<VarId> read_by_monitors(const Program& program);
std::vector<VarId> written_by_monitors(const Program& program);

/// Returns the variables that carry a value from one execution of `step` to the next: `start` or `step` may
/// write them, and `step` may read them before it writes them (they are live on entry). The variables in
/// `observed` count as read at the end of `step`, and wherever it may fail.
std::vector<VarId> carried_variables(const Model& model, const Block& start, const Block& step,
                                     const std::vector<VarId>& observed);

/// How much randomness or nondeterminism one execution of a block has.
struct BranchingEstimate {
  double draws = 0;  ///< An upper bound on the number of draws.
  /// An estimate of the number of outcomes. Of a block's If statements, only the one with the most outcomes
  /// counts.
  double outcomes = 1;
};
BranchingEstimate estimate_branching(const Model& model, const Block& block);

}  // namespace assay::ir
