#pragma once

#include "kernel/ir/program.h"

namespace assay::ir {

/// Takes out of a script what its monitors do not depend on. What may fail stays, since a fault ends the run,
/// and so do draws, so that later ones get the same bits.
void slice(Program& program);

/// Whether each variable of a script has a bearing on the observed ones or on a fault.
std::vector<bool> cone_of_influence(const Model& model, std::vector<VarId> observed);

}  // namespace assay::ir
