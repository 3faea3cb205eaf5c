#pragma once

#include <memory>

#include "kernel/ir/program.h"
#include "kernel/sim/run.h"

namespace assay::sim {

/// Returns the fastest simulator that needs no JIT: the interpreter for a script, and the bytecode simulator
/// for a model with moves. The bytecode simulator makes one run at a time. Each step evaluates only the
/// commands that the previous step affected, so its cost is about logarithmic in the size of the model.
std::unique_ptr<Engine> make_scalar_engine(const ir::Program& program, const RunRules& rules);

}  // namespace assay::sim
