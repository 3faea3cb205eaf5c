#pragma once

#include <optional>
#include <vector>

#include "kernel/ir/model.h"

/// The simple parts of guards, which can be tested without walking their expressions.
namespace assay::ir {

/// That an int or a Boolean is in a range, which is within its own and not empty.
struct RangeTest {
  VarId variable;
  Range range;
};

/// In the order in which they are evaluated.
std::vector<ExprId> conjuncts_of(const ExprPool& pool, ExprId condition);
/// If the condition says just that, as `x < 3` and `!b` do.
std::optional<RangeTest> as_range_test(const Model& model, ExprId condition);

}  // namespace assay::ir
