#pragma once

#include "kernel/ir/program.h"
#include "kernel/logic/query.h"

/// Compiles a query to a monitor: IR code that runs beside the model and evaluates the query on one run.
/// This is the entry point of this folder for simulation.
///
/// ir::Monitor, in ir/program.h, says when each block of a monitor runs. docs/internals/monitors.md explains
/// the constructions.
namespace assay::logic {

/// Adds the query's monitor to the program. Throws InputError.
///
/// For a numeric query, it returns the range of values that the model allows, and the verdict "satisfied"
/// means that the run's value is finite. "Violated" at the horizon means only that the run was cut off, and
/// its value is then a lower bound.
std::optional<ir::Range> add_monitor(ir::Program& program, const Query& query, Horizon horizon,
                                     const Span& span);

/// A SimplePath is `stay U goal` or its negation, where neither operand is temporal. If the query is one, and
/// its time interval starts at 0, this makes its monitor also yield the time at which the goal is reached,
/// and returns the path. The query's monitor must be the last that was added.
std::optional<SimplePath> record_hitting_time(ir::Program& program, const Query& query);

/// Some monitors run with a delay: they judge a state only some steps later, when they have seen the states
/// that its bounded operators refer to. For a run that will be stopped at `step`, this makes them catch up
/// there, and give the verdict that the steps so far imply, if they imply one.
void flush_delayed_monitors_at(ir::Program& program, std::uint32_t step);

/// Adds a monitor that keeps a run going until the horizon, or for as long as its state can change.
void add_horizon_monitor(ir::Program& program, Horizon horizon);

}  // namespace assay::logic
