#pragma once

#include <string>
#include <vector>

#include "kernel/simulation/jit/codegen_strategy.h"
#include "kernel/simulation/jit/instruction_set.h"
#include "kernel/support/stopwatch.h"

/// Lists the kernels that could simulate a program, with rough estimates of their cost. The estimates decide
/// only which kernels are tried first. Measurements decide which one is used.
namespace assay::simulation {

struct KernelProposal {
  jit::SteppingMethod method;
  unsigned width;
  Seconds compile_time;
  Seconds step_time;  ///< Per run, so a pass of all lanes takes `width` times as long.
  /// For a table that can hold all states, the time to fill it. `compile_time` includes this.
  Seconds fill_time{0};
  /// The kernel is probably far slower than `step_time`, but there is a chance.
  bool is_long_shot = false;

  /// Such as "table x32".
  std::string name() const;
  /// A table gets faster as it fills.
  bool needs_warm_up() const { return std::holds_alternative<jit::TablePlan>(method); }
};

/// How the runs of a program start.
enum class RunStarts : std::uint8_t {
  Plain,
  Few,  ///< With settings or from earlier runs, but so that they meet the same states again and again.
  Arbitrary,
};

struct ProposalRequest {
  const ir::Program& program;
  RunStarts starts;
  jit::InstructionSet instructions;
};

/// The one kernel that exists for every program.
KernelProposal propose_dense_kernel(const ProposalRequest& request);
/// Returns the other kernels that a static analysis finds. The search for lockstep gives up after that time.
std::vector<KernelProposal> propose_analysed_kernels(const ProposalRequest& request, Seconds time);
/// Returns the kernels that take a profile to plan, which costs about as much as compiling.
std::vector<KernelProposal> propose_profiled_kernels(const ProposalRequest& request);
Seconds least_step_time_of_profiled_kernels(const ProposalRequest& request);

/// Returns an upper bound on the operations that the interpreter executes in one step.
double operations_per_step(const ir::Model& model);

}  // namespace assay::simulation
