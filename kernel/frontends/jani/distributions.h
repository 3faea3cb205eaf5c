#pragma once

#include "kernel/frontends/jani/expressions.h"

/// Lowers the sampling of JANI's probability distributions to expressions over uniform random variables, or
/// to the value that the sample has in the outcome being enumerated.
namespace assay::jani {

/// Returns an expression for one sample. Its evaluation fails if the distribution's parameters are invalid.
/// Throws InputError.
ir::ExprId lower_sample(const JsonNode& sample, const JaniContext& context, ExpressionLowering& expressions);

}  // namespace assay::jani
