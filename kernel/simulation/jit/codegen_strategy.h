#pragma once

#include <string_view>
#include <variant>

#include "kernel/simulation/jit/location_chain.h"
#include "kernel/simulation/jit/lockstep.h"
#include "kernel/simulation/jit/sparse_plan.h"
#include "kernel/simulation/jit/table_plan.h"

namespace assay::jit {

/// All lanes execute all commands, or all statements of a script, under masks. This works for any program.
struct DensePlan {};

/// How a kernel makes a step. A chain and lockstep are only for plain runs.
using SteppingMethod = std::variant<DensePlan, LocationChain, LockstepPlan, TablePlan, SparsePlan>;

/// Selects the optimisations with which a kernel's code is generated. They never change a result.
struct CodegenStrategy {
  /// True if all runs start in the initial state and their last states are not needed. Then a script is
  /// optimised, and lanes may step past the end of their runs.
  bool is_for_plain_runs = false;
  SteppingMethod method;

  bool is_in_lockstep() const { return std::holds_alternative<LockstepPlan>(method); }
};

/// Decides where the kernel keeps each variable.
FrameLayout lay_out_frame(const ir::Program& program, const SteppingMethod& method, unsigned width);

}  // namespace assay::jit
