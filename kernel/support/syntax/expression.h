#pragma once

#include <cstdint>
#include <vector>

#include "kernel/support/source.h"

/// The syntax tree of expressions, which the text front ends share.
namespace assay::syntax {

/// An expression as it was written, before names are resolved and types are checked.
struct Expression {
  enum class Kind : std::uint8_t {
    Integer,
    Real,
    Boolean,
    Name,
    Quoted,       ///< tokens: the text between the quotation marks.
    Call,         ///< tokens: the name of the function.
    Prefix,       ///< tokens: the operator.
    Chain,        ///< `a + b - c`, stored flat so that a long sum is not a deep tree. tokens: the operators.
    Conditional,  ///< `c1 ? v1 : c2 ? v2 : v3`, also stored flat.
    Temporal,     ///< tokens: the operator, then the relation or `[` of its bound, if it has one.
    Query,        ///< `P=? [ ... ]` or similar, whose content is not parsed yet. tokens: its first word.
    Index,        ///< operands: the array, then one index for each dimension.
    List,
    Duration,  ///< tokens: the unit.
  };

  Kind kind;
  Span span;
  std::vector<Span> tokens;
  std::vector<Expression> operands;
  std::vector<Expression> bounds;  ///< The time bounds of a temporal operator.
};

/// Calls `visit` on the expression and on all its subexpressions, in pre-order.
template <class Visit>
void for_each_subexpression(const Expression& expression, const Visit& visit) {
  visit(expression);
  for (const Expression& operand : expression.operands) for_each_subexpression(operand, visit);
  for (const Expression& bound : expression.bounds) for_each_subexpression(bound, visit);
}

}  // namespace assay::syntax
