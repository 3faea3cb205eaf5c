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

  ExprId of(ExprId id);

 private:
  ExprId of(const Unary& unary, Type type);
  ExprId of(const Binary& binary, Type type);
  /// Returns the condition of an int operator alone, assuming that both operands are defined.
  ExprId by_itself(const Binary& binary);
  ExprId fits_an_int(ExprId real);

  ExprPool& pool_;
  std::unordered_map<ExprId, ExprId> known_;
};

/// Returns an expression that is true where `condition` is true or undefined.
inline ExprId may_hold(ExprPool& pool, ExprId condition) {
  return pool.either(pool.negation(Definedness(pool).of(condition)), condition);
}

}  // namespace assay::ir
