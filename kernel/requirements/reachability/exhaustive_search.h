#pragma once

#include "kernel/requirements/reachability/block_runner.h"
#include "kernel/requirements/reachability/footprint.h"

/// An exhaustive breadth-first search of a small model's state space, in the interpreter.
namespace assay::reachability {

/// Takes every step from every reachable state, and calls `on_probe` for each probe that is passed, with the
/// number of the step. Returns false if the search is incomplete, because the model draws a real or the
/// search needs more than that many operations.
bool exhaustive_search(const InstrumentedModel& instrumented, double operations, FaultLog& faults,
                       const std::function<void(ir::SiteId, ir::StateView, std::uint32_t step)>& on_probe);

}  // namespace assay::reachability
