#pragma once

#include "kernel/ir/model.h"
#include "kernel/simulation/random_stream.h"

/// Samples draws with a bias towards boundary values, for searches that look for unusual behaviour.
namespace assay::simulation {

/// Returns a value to override the draw with. The ends of its range, and events of low probability, are about
/// as likely as all other values together.
ir::Value boundary_draw(const ir::Model& model, const ir::Draw& draw, RandomStream& random);

}  // namespace assay::simulation
