#pragma once

#include <cstdint>
#include <vector>

#include "kernel/base/source.h"

namespace assay::syntax {

/// An expression as it was written. Names are not yet resolved, nor types checked.
struct Expression {
  enum class Kind : std::uint8_t {
    Integer,
    Real,
    Boolean,
    Name,
    Quoted,       ///< marks: the text between the quotation marks.
    Call,         ///< marks: the function.
    Prefix,       ///< marks: the operator.
    Chain,        ///< `a + b - c`, flat, so that a long sum is not a deep tree. marks: the operators.
    Conditional,  ///< `c1 ? v1 : c2 ? v2 : v3`, flat as well.
    Temporal,     ///< marks: the operator, and the relation or `[` of its bound if it has one.
    Query,        ///< `P=? [ ... ]` and the like, not looked into. marks: its first word.
    Index,        ///< The array, then an index for each dimension.
    List,
    Duration,  ///< marks: the unit.
  };

  Kind kind;
  Span span;
  std::vector<Span> marks;
  std::vector<Expression> operands;
  std::vector<Expression> bounds;  ///< Of a temporal operator.
};

/// Calls `visit` on the expression and on everything inside it.
template <class Visit>
void for_each_part(const Expression& expression, const Visit& visit) {
  visit(expression);
  for (const Expression& operand : expression.operands) for_each_part(operand, visit);
  for (const Expression& bound : expression.bounds) for_each_part(bound, visit);
}

}  // namespace assay::syntax
