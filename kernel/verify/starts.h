#pragma once

#include "kernel/logic/query.h"

namespace assay::verify {

/// Visits each way to start with its probability, if they are finite and few enough, and none ends in a
/// fault. Returns whether they are.
bool for_each_start(const ir::Model& model, const logic::History& history,
                    const std::function<void(ir::StateView, double)>& visit);

}  // namespace assay::verify
