#pragma once

#include <vector>

#include "kernel/ir/expression.h"

namespace assay::ir {

/// Returns the expressions and all their direct and indirect operands, each once. They are sorted by id, so
/// operands come before their users.
std::vector<ExprId> subexpressions_of(const ExprPool& pool, std::vector<ExprId> expressions);

}  // namespace assay::ir
