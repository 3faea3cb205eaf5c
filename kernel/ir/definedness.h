#pragma once

#include <unordered_map>

#include "kernel/ir/expression.h"

namespace assay::ir {

/// Makes the conditions under which expressions have a value. They cannot fail themselves.
class Definedness {
 public:
  explicit Definedness(ExprPool& pool) : pool_(pool) {}

  ExprId of(ExprId id);

 private:
  ExprId of(const Unary& unary, Type type);
  ExprId of(const Binary& binary, Type type);
  /// Given that its operands, which are ints, have values.
  ExprId by_itself(const Binary& binary);
  ExprId fits_an_int(ExprId real);

  ExprPool& pool_;
  std::unordered_map<ExprId, ExprId> known_;
};

/// The condition, or true where it has no value.
inline ExprId may_hold(ExprPool& pool, ExprId condition) {
  return pool.either(pool.negation(Definedness(pool).of(condition)), condition);
}

}  // namespace assay::ir
