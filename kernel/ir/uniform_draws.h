#pragma once

#include <map>

#include "kernel/ir/model.h"

/// Builds and recognises draws from a uniform distribution on an interval. Such a draw is a variate in [0, 1]
/// that an expression then scales. The scaled values lie on a grid, which near 0 is far coarser than the
/// doubles. A proof must not rely on that grid, because a recorded input or a real sensor may give any double
/// in the interval. So the verification engines need to find these expressions in a model.
namespace assay::ir {

/// Returns min(low + (high - low) * variate, high).
ExprId scale_variate(ExprPool& pool, ExprId low, ExprId high, ExprId variate);

struct UniformDraw {
  ExprId low, high;
  ExprId value;  ///< The result of `scale_variate`. It cannot fail.
};

/// The key of the map is the variable that holds the variate.
std::map<VarId, UniformDraw> find_uniform_draws(const Model& model);

struct UniformInput {
  VarId variable;
  Range range;
};

/// Returns the possible value of the input that is nearest to `wanted`.
Value nearest_value(const Model& model, const UniformInput& input, Value wanted);

/// Returns the inputs that are drawn from a constant interval, sorted by variable.
std::vector<UniformInput> find_uniform_inputs(const Model& model);

}  // namespace assay::ir
