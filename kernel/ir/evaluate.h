#pragma once

#include <span>
#include <stdexcept>
#include <vector>

#include "kernel/ir/expression.h"

namespace assay::ir {

/// The value of each variable, by its id.
using State = std::vector<Value>;
using StateView = std::span<const Value>;

/// An expression has no value in some state: an overflow, say.
struct EvaluationError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The meaning of an expression. Throws EvaluationError.
Value evaluate(const ExprPool& pool, ExprId id, StateView state);

}  // namespace assay::ir
