#pragma once

#include <memory>

#include "kernel/ir/program.h"
#include "kernel/simulation/simulator.h"

namespace assay::simulation {

/// Returns the fastest simulator that needs no JIT: the interpreter for a script, and the bytecode simulator
/// for guarded commands. The bytecode simulator makes one run at a time. Each step evaluates only the
/// commands that the previous step affected, so its cost is about logarithmic in the size of the model.
std::unique_ptr<Simulator> make_scalar_simulator(const ir::Program& program, const RunRules& rules);

}  // namespace assay::simulation
