#pragma once

#include <unordered_map>

#include "kernel/ir/expression.h"

/// Well-definedness conditions. The condition of an expression holds exactly where evaluating it does not
/// fail, for example by an overflow or an index out of range.
namespace assay::ir {

/// Builds and caches these conditions. Evaluating a condition never fails.
class Definedness {
 public:
  explicit Definedness(ExprPool& pool) : pool_(pool) {}

  ExprId condition_for(ExprId id);

 private:
  ExprId condition_for(const Unary& unary, Type type);
  ExprId condition_for(const Binary& binary, Type type);
  /// Returns the condition of an int operator alone, assuming that both operands are defined.
  ExprId operator_condition(const Binary& binary);
  ExprId fits_an_int(ExprId real);

  ExprPool& pool_;
  std::unordered_map<ExprId, ExprId> cache_;
};

/// Returns an expression that is true where `condition` is true or undefined.
inline ExprId true_or_undefined(ExprPool& pool, ExprId condition) {
  return pool.either(pool.negation(Definedness(pool).condition_for(condition)), condition);
}

}  // namespace assay::ir
