#pragma once

#include "kernel/frontends/req/semilinear_flows.h"

/// Generates IR for an exponential integrator, which follows the linear part of a flow exactly. The code
/// advances the values of the quantities from the start of the tick to its end. semilinear_flows.h defines
/// the terms.
namespace assay::req {

/// The flows must be linear. The result then has only rounding errors.
ir::Block integrate_exactly(const std::vector<SemilinearFlow>& flows);

/// The code sets the variable `needs_refinement` unless the stages show that the steps were accurate.
ir::Block integrate_exponentially(const std::vector<SemilinearFlow>& flows, ir::VarId needs_refinement);

}  // namespace assay::req
