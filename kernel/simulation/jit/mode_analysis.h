#pragma once

#include <optional>

#include "kernel/ir/program.h"

namespace assay::jit {

/// Finds the mode variable of a script: the small int on which most of a step's code branches. Compiled code
/// steps several runs at once, one in each SIMD lane, and executes every branch that any of them takes. So
/// mode_sorting_simulator.h groups runs by mode. This returns the variable only if that is worthwhile: if
/// lanes that agree on its value do on average at most half the work of lanes that take all branches.
std::optional<ir::VarId> find_mode_variable(const ir::Program& program);

}  // namespace assay::jit
