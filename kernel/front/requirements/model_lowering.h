#pragma once

#include "kernel/front/requirements/scope.h"

namespace assay::requirements {

/// Gives the workspace's model its variables and its script. Throws InputError.
void lower_model(Scope& top);

}  // namespace assay::requirements
