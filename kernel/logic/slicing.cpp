#include "kernel/logic/slicing.h"

#include <algorithm>

#include "kernel/ir/effects.h"
#include "kernel/ir/optimize.h"
#include "kernel/ir/prune.h"
#include "kernel/ir/real_bounds.h"
#include "kernel/ir/rewriting.h"
#include "kernel/ir/slice.h"

namespace assay::logic {
namespace {

std::vector<bool> cone_of(const SearchProblem& problem, std::vector<ir::VarId> observed) {
  ir::Program program(problem.model);
  ir::Script& script = program.model.script();
  script.start = program.model.add(ir::Procedure{"", problem.start() + problem.history.start});
  script.step = program.model.add(ir::Procedure{"", problem.step()});
  // Infer tighter ranges first. With only its declared range, a filter might overflow, and that possible
  // fault would put its inputs in the cone.
  assume_ranges(program, infer_real_ranges(program));
  observed.insert(observed.end(), problem.observed.begin(), problem.observed.end());
  return cone_of_influence(program.model, std::move(observed));
}

void keep_only(ir::Block& block, const std::vector<bool>& cone, std::vector<ir::VarId>& dropped_draws) {
  rewrite_statements(block, [&](const ir::Statement& statement, ir::Block&) {
    const std::vector<ir::VarId> targets = targets_of(statement);
    if (targets.empty() || std::holds_alternative<ir::Call>(statement.node) ||
        std::ranges::any_of(targets, [&](ir::VarId id) { return cone[index(id)]; }))
      return ir::RewriteAction::Keep;
    if (const auto* draw = std::get_if<ir::Draw>(&statement.node)) dropped_draws.push_back(draw->variable);
    return ir::RewriteAction::Remove;
  });
}

void keep_only(std::vector<ir::VarId>& variables, const std::vector<bool>& cone) {
  std::erase_if(variables, [&](ir::VarId id) { return !cone[index(id)]; });
}

}  // namespace

std::vector<ir::VarId> carried_variables_in_cone(const SearchProblem& problem) {
  std::vector<ir::VarId> carried = problem.carried;
  keep_only(carried, cone_of(problem, {}));
  return carried;
}

SlicedProblem slice(const SearchProblem& problem, const std::vector<ir::VarId>& also_observed) {
  SlicedProblem sliced{problem};
  if (problem.is_deadlock) return sliced;  // Any variable may affect whether there is a deadlock.
  const std::vector<bool> cone = cone_of(problem, also_observed);
  for (ir::Procedure& procedure : sliced.problem.model.procedures)
    keep_only(procedure.body, cone, sliced.dropped_draws);
  keep_only(sliced.problem.history.start, cone, sliced.dropped_draws);
  keep_only(sliced.problem.history.advance, cone, sliced.dropped_draws);
  keep_only(sliced.problem.carried, cone);
  prune(sliced.problem.model);
  return sliced;
}

}  // namespace assay::logic
