#pragma once

#include "kernel/logic/query.h"

/// Enumerates a model's initial distribution exactly.
namespace assay::verify {

/// Calls `visit(state, probability)` for each outcome of the random draws that compute state 0. `history`
/// sets the variables that hold past values for the formulas. Returns false, perhaps after some visits, if
/// the computation of state 0 draws a real, has too many outcomes or can *fault* (meet a run-time error), or
/// if the model lists several initial states without probabilities.
bool for_each_initial_state(const ir::Model& model, const logic::HistoryUpdates& history,
                            const std::function<void(ir::StateView, double)>& visit);

}  // namespace assay::verify
