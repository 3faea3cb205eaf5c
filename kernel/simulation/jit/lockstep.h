#pragma once

#include <map>
#include <optional>
#include <vector>

#include "kernel/ir/abstract_state.h"
#include "kernel/ir/program.h"

/// Plans the stepping method `lockstep`, in which the runs of all SIMD *lanes* start together and step
/// together. A *fact* is a condition whose value is known when the code is generated. A *move* is a command,
/// or a choice or synchronisation of other moves. simulation_kernel.h defines the terms of the JIT.
namespace assay::jit {

/// The result of a uniformity analysis of a DTMC. It lists the variables that no random draw influences, such
/// as loop counters. Runs that start together agree on these uniform variables at every step. So one scalar
/// copy serves all lanes, and ordinary branches on it skip the commands that no lane can take.
struct LockstepPlan {
  /// A set of values of the uniform variables, on which every relevant guard conjunct over them is constant.
  struct UniformCase {
    std::map<ir::ExprId, bool> facts;  ///< The values of the conjuncts in the guards of `commands`.
    ir::AbstractState known;           ///< What follows from the facts.
    /// The facts that must be tested besides the bounds of `known`.
    std::map<ir::ExprId, bool> facts_beyond_bounds;
    std::vector<ir::Assignment> update;  ///< The update of the uniform variables, the same for every move.
    ir::GuardedCommands commands;        ///< The moves of the model that the facts do not rule out.
  };

  std::vector<ir::VarId> variables;
  /// Each state of a run belongs to exactly one case. They are in the order in which a run first meets them.
  std::vector<UniformCase> cases;
  bool may_leave_ranges = true;  ///< Whether an update of a uniform variable may be an error.
};

/// Returns nothing if no variable is uniform, or if the code of all cases would be many times that of the
/// model. The analysis takes time in proportion to the cases times the moves, and gives up if that product
/// exceeds `max_work`. The plan refers to the program's model.
std::optional<LockstepPlan> find_lockstep(const ir::Program& program, std::size_t max_work = 100'000);

}  // namespace assay::jit
