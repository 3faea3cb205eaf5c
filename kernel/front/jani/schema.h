#pragma once

#include "kernel/front/jani/json_tree.h"

namespace assay::jani {

/// Throws InputError at the keys that JANI does not have in their place. The reader asks only for those that
/// it knows, so a misspelt bound or another tool's extension would otherwise be dropped.
void check_keys(const Node& root);

}  // namespace assay::jani
