#pragma once

#include <map>
#include <vector>

#include "kernel/ir/abstract_state.h"
#include "kernel/ir/program.h"

namespace assay::jit {

/// The result of a uniformity analysis of a DTMC. It lists the variables that no random draw influences, such
/// as loop counters. Runs that start together agree on these uniform variables at every step. So one scalar
/// copy serves all lanes, and ordinary branches on it skip the commands that no lane can take.
struct LockstepPlan {
  /// A set of values of the uniform variables, on which every relevant guard conjunct over them is constant.
  struct UniformCase {
    std::map<ir::ExprId, bool> facts;
    std::map<ir::ExprId, bool> tests;    ///< A subset of the facts that implies the others.
    std::vector<ir::Assignment> update;  ///< The update of the uniform variables, the same for every move.
    std::size_t options = 0;             ///< The number of options that may be enabled.
  };

  std::vector<ir::VarId> variables;
  std::vector<UniformCase> cases;  ///< Each state belongs to exactly one case.
};

/// The plan has no cases if no variable is uniform, or if too many cases would be needed.
LockstepPlan find_lockstep(const ir::Program& program);

ir::AbstractState abstract_state_from(const std::map<ir::ExprId, bool>& facts, const ir::Model& model);

}  // namespace assay::jit
