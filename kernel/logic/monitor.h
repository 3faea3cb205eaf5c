#pragma once

#include "kernel/ir/program.h"
#include "kernel/logic/query.h"

namespace assay::logic {

/// Adds the monitor that decides whether a run satisfies the path formula.
void add_monitor(ir::Program& program, const PathQuery& query, const Span& span);

/// Adds the monitor that yields a run's reward. Its verdict is "satisfied" if that is finite.
/// Returns the most that a run can earn, or infinity if the model sets no limit.
double add_monitor(ir::Program& program, const RewardQuery& query, const Span& span);

/// Adds a monitor that keeps a run going for as long as its state can change.
void add_onlooker(ir::Program& program);

}  // namespace assay::logic
