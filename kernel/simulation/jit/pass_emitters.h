#pragma once

#include <memory>

#include "kernel/simulation/jit/codegen_strategy.h"
#include "kernel/simulation/jit/run_emitter.h"

/// A PassEmitter generates the body of the compiled simulation loop. There is one for each SteppingMethod
/// (codegen_strategy.h), in its own `*_pass.cpp`. `are_runs_plain` is CodegenStrategy::is_for_plain_runs.
namespace assay::jit {

std::unique_ptr<PassEmitter> make_pass_emitter(RunEmitter& runs, const DensePlan& plan, bool are_runs_plain);
std::unique_ptr<PassEmitter> make_pass_emitter(RunEmitter& runs, const LocationChain& chain,
                                               bool are_runs_plain);
std::unique_ptr<PassEmitter> make_pass_emitter(RunEmitter& runs, const LockstepPlan& plan,
                                               bool are_runs_plain);
std::unique_ptr<PassEmitter> make_pass_emitter(RunEmitter& runs, const TablePlan& plan, bool are_runs_plain);
std::unique_ptr<PassEmitter> make_pass_emitter(RunEmitter& runs, const SparsePlan& plan, bool are_runs_plain);

}  // namespace assay::jit
