#pragma once

#include "kernel/smc/methods/batch_simulator.h"
#include "kernel/smc/methods/query_context.h"

/// Many models may have choices by their type, but hardly ever reach a state with two. Until a run leaves
/// such a state, it is the same under all schedulers. So if every run that does is counted as undecided, the
/// interval bounds both the minimum and the maximum on both sides. With partial_order_reduction.h, a run also
/// passes the choices that are shown not to matter to the optimum of its query.
namespace assay::methods {

struct ChoiceConditions {
  ir::ExprId has_choice;   ///< A scheduler of the original model has several choices.
  ir::ExprId stops_a_run;  ///< These choices may matter.
};

/// Finds the choices, and removes those that do not matter if the tuning says so. Returns nothing unless the
/// tuning stops at choices. No scheduler may have been applied yet.
std::optional<ChoiceConditions> prepare_choices(ir::Model& model, const Tuning& tuning,
                                                const logic::Query& query, logic::Horizon horizon,
                                                Optimum optimum);

/// Makes the program's last monitor end a run that is about to make a choice that may matter. The outcome of
/// such a run is marked as triggered, and its verdict means nothing. The property's own trigger is then not
/// counted.
void stop_at_choices(ir::Program& program, const ChoiceConditions& choices);

/// Returns a tuning without a scheduler, if one gets a few thousand trial runs past all choices.
std::optional<Tuning> avoid_scheduler(const QueryContext& context, const SimulatorFactory& factory);

}  // namespace assay::methods
