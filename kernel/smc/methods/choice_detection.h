#pragma once

#include "kernel/smc/methods/batch_simulator.h"
#include "kernel/smc/methods/query_context.h"

/// Many models may have choices by their type, but hardly ever reach a state with two. Until a run leaves
/// such a state, it is the same under all schedulers. So if every run that does is counted as undecided, the
/// interval bounds both the minimum and the maximum on both sides.
namespace assay::methods {

/// Returns the condition that a scheduler has several choices. No scheduler may have been applied yet.
ir::ExprId choice_condition(ir::Model& model);

/// Makes the program's last monitor end a run that is about to leave a state where `has_choice` holds. The
/// outcome of such a run is marked as triggered, and its verdict means nothing.
void stop_at_choices(ir::Program& program, ir::ExprId has_choice);

/// Returns whether any of a few thousand trial runs meets a choice.
bool meets_choices(const QueryContext& context, const SimulatorFactory& factory);

}  // namespace assay::methods
