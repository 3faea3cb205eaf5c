#pragma once

#include "kernel/ir/model.h"

/// Dead code elimination for scripts. Front ends rely on it, and so need not avoid generating such code.
namespace assay::ir {

/// Removes branches that a constant condition excludes, checks that cannot fail and calls of empty
/// procedures.
void prune(Model& model);

}  // namespace assay::ir
