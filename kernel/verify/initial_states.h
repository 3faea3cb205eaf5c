#pragma once

#include "kernel/logic/query.h"

/// Enumerates a model's initial distribution exactly.
namespace assay::verify {

/// Visits each outcome of the start's draws, with its probability. Returns false, perhaps after some visits,
/// if the start draws a real, has too many outcomes or can fault, or if the initial states have no
/// probabilities.
bool for_each_initial_state(const ir::Model& model, const logic::HistoryUpdates& history,
                            const std::function<void(ir::StateView, double)>& visit);

}  // namespace assay::verify
