#pragma once

#include "kernel/ir/model.h"

namespace assay::ir {

/// Takes out of a script what does nothing: branches that are settled, checks that cannot fail, and calls of
/// empty procedures. So a reader need not look out for those.
void prune(Model& model);

}  // namespace assay::ir
