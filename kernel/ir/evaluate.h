#pragma once

#include <span>
#include <stdexcept>
#include <vector>

#include "kernel/ir/expression.h"

/// The tree-walking evaluator for expressions. It defines their semantics, which every engine must match.
namespace assay::ir {

/// The value of each variable, indexed by VarId.
using State = std::vector<Value>;
using StateView = std::span<const Value>;

/// An expression is undefined in the given state, for example because of an overflow.
struct EvaluationError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Throws EvaluationError if the expression is undefined in the state.
Value evaluate(const ExprPool& pool, ExprId id, StateView state);

}  // namespace assay::ir
