#pragma once

#include "kernel/ir/model.h"
#include "kernel/sim/stream.h"

namespace assay::reach {

/// A value to stand in for the draw. The ends of its range, and events that are rare by chance, are as likely
/// as all the rest.
ir::Value boundary_draw(const ir::Model& model, const ir::Draw& draw, sim::Stream& chance);

}  // namespace assay::reach
