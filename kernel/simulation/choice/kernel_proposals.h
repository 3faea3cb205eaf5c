#pragma once

#include <string>
#include <vector>

#include "kernel/simulation/jit/codegen_strategy.h"
#include "kernel/simulation/jit/instruction_set.h"
#include "kernel/support/stopwatch.h"

/// Lists the kernels that could simulate a program, with rough estimates of their cost. A *kernel* is a
/// function that the JIT compiles from the model, and that steps several runs at once, one in each SIMD lane.
/// The estimates decide only which kernels are tried first. Measurements decide which one is used.
///
/// A proposal has a *width*, which is the number of lanes, and a stepping method: dense, lockstep, chain,
/// table or sparse. jit/codegen_strategy.h describes those methods.
namespace assay::simulation {

struct KernelProposal {
  jit::SteppingMethod method;
  unsigned width;
  Seconds compile_time;
  Seconds step_time;  ///< The time per step of one run. A step of all lanes takes `width` times as long.
  /// For the table method, if the table can hold all states: the time to fill it. `compile_time` includes
  /// this.
  Seconds fill_time{0};
  /// The kernel is probably far slower than `step_time`, so it is tried only if there is time to spare.
  bool is_long_shot = false;

  /// Such as "table x32".
  std::string name() const;
  /// The table method gets faster as its table fills, so it must run for a while before it is judged.
  bool needs_warm_up() const { return std::holds_alternative<jit::TablePlan>(method); }
};

/// How the runs of a program start.
enum class RunStarts : std::uint8_t {
  /// All start in the initial state, and set no parameter.
  Plain,
  Few,  ///< They set parameters or continue earlier runs, but meet the same states again and again.
  Arbitrary,
};

struct ProposalRequest {
  const ir::Program& program;
  RunStarts starts;
  jit::InstructionSet instructions;
};

/// The one kernel that exists for every program.
KernelProposal propose_dense_kernel(const ProposalRequest& request);
/// Returns the other kernels that a static analysis finds. The analysis for the lockstep method gives up
/// after `time`.
std::vector<KernelProposal> propose_analysed_kernels(const ProposalRequest& request, Seconds time);
/// Returns the kernels that are planned from a profile of a few interpreted runs. That costs about as much as
/// compiling.
std::vector<KernelProposal> propose_profiled_kernels(const ProposalRequest& request);
Seconds least_step_time_of_profiled_kernels(const ProposalRequest& request);

/// Returns an upper bound on the operations that the interpreter executes in one step.
double operations_per_step(const ir::Model& model);

}  // namespace assay::simulation
