#pragma once

#include "kernel/ir/program.h"
#include "kernel/logic/query.h"

namespace assay::logic {

/// Adds the monitor that answers the query for a run. If that is with a number, "satisfied" means that it
/// is finite, and this returns the range that the model sets for it. A number that is "violated" at the
/// horizon is only cut off there, and its value is a lower bound. Throws InputError.
std::optional<ir::Range> add_monitor(ir::Program& program, const Query& query, Horizon horizon,
                                     const Span& span);

/// If the query, whose monitor was the last to be added, waits for a goal from the start, that monitor now
/// yields when the goal was reached.
std::optional<SimplePath> time_last_monitor(ir::Program& program, const Query& query);

/// For a run that is ended at this step: a monitor that runs late then gives the verdict that the steps so
/// far imply, if they imply one.
void catch_up_at(ir::Program& program, std::uint32_t step);

/// Adds a monitor that keeps a run going up to the horizon, or for as long as its state can change.
void add_onlooker(ir::Program& program, Horizon horizon);

}  // namespace assay::logic
