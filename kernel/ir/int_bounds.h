#pragma once

#include "kernel/ir/program.h"

/// Infers invariant ranges for the int variables of a script, by interval analysis with widening.
namespace assay::ir {

/// Narrows the declared range of each int to one that it never leaves in a run from the initial state. An int
/// that is declared without bounds, such as a port of a component, can then often be stored in 16 bits.
void narrow_int_ranges(Program& program);

}  // namespace assay::ir
