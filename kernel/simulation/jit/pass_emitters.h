#pragma once

#include <memory>

#include "kernel/simulation/jit/codegen_strategy.h"
#include "kernel/simulation/jit/run_emitter.h"

/// The PassEmitter of each SteppingMethod. Each is defined in its own `*_pass.cpp`.
namespace assay::jit {

std::unique_ptr<PassEmitter> make_pass_emitter(RunEmitter& runs, const DensePlan& plan, bool are_runs_plain);
std::unique_ptr<PassEmitter> make_pass_emitter(RunEmitter& runs, const LocationChain& chain,
                                               bool are_runs_plain);
std::unique_ptr<PassEmitter> make_pass_emitter(RunEmitter& runs, const LockstepPlan& plan,
                                               bool are_runs_plain);
std::unique_ptr<PassEmitter> make_pass_emitter(RunEmitter& runs, const TablePlan& plan, bool are_runs_plain);
std::unique_ptr<PassEmitter> make_pass_emitter(RunEmitter& runs, const SparsePlan& plan, bool are_runs_plain);

}  // namespace assay::jit
