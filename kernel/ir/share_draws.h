#pragma once

#include "kernel/ir/model.h"

namespace assay::ir {

/// Where both arms of a branch draw normal values, this turns the draws into calls of one procedure. Vector
/// code can then make one call for the runs (SIMD lanes) of both arms. Use this for compiled code only.
void share_normal_draws(Model& model);

}  // namespace assay::ir
