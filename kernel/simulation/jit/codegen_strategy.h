#pragma once

#include "kernel/simulation/jit/location_chain.h"
#include "kernel/simulation/jit/lockstep.h"

namespace assay::jit {

/// Selects the optimisations with which a kernel's code is generated. They never change a result.
struct CodegenStrategy {
  /// True if all runs start in the initial state and their last states are not needed. Then a script is
  /// optimised, CTMC lanes may step past the end of their runs, and a DTMC may use either `chain` or
  /// `lockstep`.
  bool is_for_plain_runs = false;
  LocationChain chain;
  LockstepPlan lockstep;

  bool is_chained() const { return !chain.links.empty(); }
  bool is_in_lockstep() const { return !lockstep.cases.empty(); }
};

/// Chooses a strategy for a long check. This profiles a few runs, and the resulting code takes longer to
/// compile.
CodegenStrategy plan_strategy(const ir::Program& program, unsigned width);

}  // namespace assay::jit
