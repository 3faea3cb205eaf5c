#pragma once

#include "kernel/ir/model.h"

namespace assay::ir {

/// Where both arms of a branch draw normal values, this turns the draws into calls of one procedure. Vector
/// code can then make one call for the lanes of both arms. Use this for compiled code only, as
/// `hoist_run_invariants`.
void share_normal_draws(Model& model);

}  // namespace assay::ir
