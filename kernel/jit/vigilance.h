#pragma once

#include "kernel/ir/confinement.h"
#include "kernel/ir/program.h"

namespace assay::jit {

/// Variables, and the values that they may be given.
using Assigned = std::map<ir::VarId, ir::Range>;

/// Whether a monitor's `on_state` may do anything after a step from a state of which `before` is known, and
/// which it has let pass.
bool may_act(const ir::Block& on_state, const ir::Program& program, const ir::Confinement& before,
             const Assigned& assigned);

}  // namespace assay::jit
