#pragma once

#include "kernel/ir/program.h"

/// Backward program slicing and the cone of influence of a script, by reachability in its dependence graph.
namespace assay::ir {

/// Removes the statements on which no monitor depends. Statements that may fail are kept, because a fault
/// ends the run. Draws are kept too, so that later draws get the same random bits.
void slice(Program& program);

/// Returns, for each variable of a script, whether it can affect an observed variable or a fault.
std::vector<bool> cone_of_influence(const Model& model, std::vector<VarId> observed);

}  // namespace assay::ir
