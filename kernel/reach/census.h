#pragma once

#include "kernel/reach/bench.h"
#include "kernel/reach/premises.h"

/// An exhaustive breadth-first search of a small model's state space, in the interpreter.
namespace assay::reach {

/// Takes every step from every reachable state, and calls `on_probe` for each probe that is passed, with the
/// number of the step. Returns false if the search is incomplete, because the model draws a real or the
/// search needs more than that many operations.
bool take_census(const Anatomy& anatomy, double operations, Faults& faults,
                 const std::function<void(ir::SiteId, ir::StateView, std::uint32_t step)>& watcher);

}  // namespace assay::reach
