#pragma once

#include <optional>

#include "kernel/ir/program.h"

namespace assay::jit {

/// Finds the mode variable of a script: the small int on which most of a step's code branches. It returns the
/// variable only if sorting runs by it is worthwhile, that is, if lanes that agree on its value do on average
/// at most half the work of lanes that take all branches.
std::optional<ir::VarId> find_mode_variable(const ir::Program& program);

}  // namespace assay::jit
