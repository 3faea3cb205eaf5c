#pragma once

#include "kernel/tesl/linear.h"

/// Whether expressions have values.
namespace assay::tesl {

/// False only if it has a value whatever its tags are.
bool may_lack_value(const Expression& expression);
inline bool may_lack_value(const Relation& relation) {
  return may_lack_value(relation.left) || may_lack_value(relation.right);
}

bool has_function(const Expression& expression);

/// Of one that `read` finds linear: whether only rounding may have put an argument in its function's domain.
bool has_marginal_argument(const Expression& expression, std::uint64_t age, const TagSource& tags,
                           std::uint64_t lag = 0);

}  // namespace assay::tesl
