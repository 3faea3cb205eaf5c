#pragma once

#include "kernel/reach/bench.h"
#include "kernel/reach/premises.h"

namespace assay::reach {

/// Takes every step from every state that a run can come to, and tells the watcher of each probe that is
/// passed, with the number of the step. Returns false if it has stopped short: a draw is of a real, or all of
/// them would take more than that many operations.
bool take_census(const Anatomy& anatomy, double operations, Faults& faults,
                 const std::function<void(ir::SiteId, ir::StateView, std::uint32_t step)>& watcher);

}  // namespace assay::reach
