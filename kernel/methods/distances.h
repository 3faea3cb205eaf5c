#pragma once

#include "kernel/methods/importance.h"

namespace assay::methods {

/// The logarithm of the chance of the likeliest way to the goal, from a table. The ways are those of an
/// abstraction, which tracks as many as fit of the variables that bear on the goal, and knows only the ranges
/// of the others. Nothing if it sees no way, or no difference between states.
std::optional<ir::ExprId> nearness(ir::Model& model, const Aim& aim);

}  // namespace assay::methods
