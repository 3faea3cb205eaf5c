#pragma once

#include <optional>
#include <vector>

#include "kernel/ir/model.h"

/// Recognises the conjuncts of a guard that only bound one variable. An engine can test these directly,
/// without evaluating an expression tree.
namespace assay::ir {

/// States that an int or Boolean variable is in a range. The range is a non-empty part of the declared one.
struct RangePredicate {
  VarId variable;
  Range range;
};

/// Returns the conjuncts in evaluation order.
std::vector<ExprId> conjuncts_of(const ExprPool& pool, ExprId condition);
/// Returns the equivalent predicate for a condition such as `x < 3` or `!b`, and otherwise nothing.
std::optional<RangePredicate> as_range_predicate(const Model& model, ExprId condition);

}  // namespace assay::ir
