#pragma once

#include "kernel/requirements/reachability/block_runner.h"
#include "kernel/requirements/reachability/footprint.h"

/// An exhaustive breadth-first search of a small model's state space, in the interpreter.
namespace assay::reachability {

/// Takes every possible step from every reachable state. A probe is an IR statement that marks a place in the
/// code. Whenever a step passes one, `on_probe` gets the probe's site number, the current values and the
/// number of the step. Steps that end in a fault are added to `faults`. Returns false if the search is
/// incomplete, because the model draws a real or the search needs more than `operations` interpreter
/// operations.
bool exhaustive_search(const InstrumentedModel& instrumented, double operations, FaultLog& faults,
                       const std::function<void(ir::SiteId, ir::StateView, std::uint32_t step)>& on_probe);

}  // namespace assay::reachability
