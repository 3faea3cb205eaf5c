#pragma once

#include <map>

#include "kernel/ir/model.h"

/// A uniform draw yields a share in [0, 1], which an expression then scales. The scaled values lie on a grid,
/// which near 0 is far coarser than the doubles. A proof must not lean on that grid, since a recorded input
/// or a real sensor may give any double in the interval. So whoever proves needs to find these expressions
/// again.
namespace assay::ir {

/// low + (high - low) * share, and no more than `high`.
ExprId scale_share(ExprPool& pool, ExprId low, ExprId high, ExprId share);

struct UniformDraw {
  ExprId low, high;
  ExprId value;  ///< What `scale_share` has made. It cannot fail.
};

/// By the variable that holds the share.
std::map<VarId, UniformDraw> find_uniform_draws(const Model& model);

struct UniformInput {
  VarId variable;
  Range range;
};

/// The value that the input can have that is nearest to the wanted one.
Value nearest_value(const Model& model, const UniformInput& input, Value wanted);

/// The inputs that are drawn from a constant interval, in order.
std::vector<UniformInput> find_uniform_inputs(const Model& model);

}  // namespace assay::ir
