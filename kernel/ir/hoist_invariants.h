#pragma once

#include "kernel/ir/program.h"

/// Loop-invariant code motion for scripts, where the loop is the sequence of steps of a run.
namespace assay::ir {

/// Moves real expressions that are constant during a run from the step procedure to the start procedure. An
/// example is a term that depends only on a mass drawn at the start. Their values are stored in array
/// elements after all other variables. Use this for compiled code only: unlike the interpreter, compiled code
/// allows NaN in an unbounded variable.
void hoist_run_invariants(Program& program);

}  // namespace assay::ir
