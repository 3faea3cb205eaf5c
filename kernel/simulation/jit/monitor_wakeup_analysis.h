#pragma once

#include "kernel/ir/abstract_state.h"
#include "kernel/ir/program.h"

/// A static analysis that finds the steps after which a monitor cannot react, so that its code can be omitted
/// there.
namespace assay::jit {

/// Maps each assigned variable to the range of values that it may receive.
using AssignedRanges = std::map<ir::VarId, ir::Range>;

/// Returns whether a monitor's `on_state` block may have an effect after a step. The step starts in a state
/// that satisfies `before` and in which the monitor did not decide.
bool may_wake_monitor(const ir::Block& on_state, const ir::Program& program, const ir::AbstractState& before,
                      const AssignedRanges& assigned);

}  // namespace assay::jit
