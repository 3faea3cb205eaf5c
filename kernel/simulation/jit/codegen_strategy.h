#pragma once

#include <string_view>
#include <variant>

#include "kernel/simulation/jit/location_chain.h"
#include "kernel/simulation/jit/lockstep.h"
#include "kernel/simulation/jit/sparse_plan.h"
#include "kernel/simulation/jit/table_plan.h"

/// The choices that decide which code the JIT generates for a *kernel*: the compiled function that steps one
/// run in each SIMD *lane*. simulation_kernel.h defines the terms of the JIT.
namespace assay::jit {

/// All lanes execute all commands, or all statements of a script, under masks. This works for any program.
struct DensePlan {};

/// How a kernel makes a step:
/// - dense: all lanes evaluate the whole model;
/// - chain: specialised code for each value of the model's program counters (location_chain.h);
/// - lockstep: variables that are equal in all runs are scalars, and ordinary branches test them
///   (lockstep.h);
/// - table: the transitions of a state are computed once, and then looked up (table_plan.h);
/// - sparse: scalar code evaluates only the commands that the last step has affected (sparse_plan.h).
///
/// Chain and lockstep require `is_for_plain_runs`. The *program* is the model with its monitors.
using SteppingMethod = std::variant<DensePlan, LocationChain, LockstepPlan, TablePlan, SparsePlan>;

/// Selects the optimisations with which a kernel's code is generated. They never change a result.
struct CodegenStrategy {
  /// True if all runs start in the initial state and their last states are not needed. Then a script is
  /// optimised, and lanes may step past the end of their runs.
  bool is_for_plain_runs = false;
  SteppingMethod method;

  bool is_in_lockstep() const { return std::holds_alternative<LockstepPlan>(method); }
};

/// Decides where the kernel keeps each variable: in registers, in its memory (the frame), or not at all.
FrameLayout lay_out_frame(const ir::Program& program, const SteppingMethod& method, unsigned width);

}  // namespace assay::jit
