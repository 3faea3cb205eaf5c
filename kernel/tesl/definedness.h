#pragma once

#include "kernel/tesl/linear.h"

/// Checks whether the arithmetic expressions of TESL (see script.h) are defined: no division by zero, and no
/// function outside its domain. Their variables are *tags*: the numeric values of clocks at one *instant*
/// (step) of a run. A Ball is a rational with a bound on its rounding error.
namespace assay::tesl {

/// A conservative check: returns false only if the expression is defined for all values of its tags.
bool may_be_undefined(const TagExpression& expression);
inline bool may_be_undefined(const TagRelation& relation) {
  return may_be_undefined(relation.left) || may_be_undefined(relation.right);
}

bool has_function(const TagExpression& expression);

/// Whether some argument may be inside its function's domain only because of rounding. The expression must be
/// one that `linearize` finds linear. `age` is the number of instants for which it has been in force,
/// including this one. `tags` gives the values of its tags, and it is evaluated as of `lag` instants ago.
bool has_marginal_argument(const TagExpression& expression, std::uint64_t age, const TagSource& tags,
                           std::uint64_t lag = 0);

}  // namespace assay::tesl
