#include "kernel/ir/subexpressions.h"

#include <algorithm>
#include <set>

namespace assay::ir {

std::vector<ExprId> subexpressions_of(const ExprPool& pool, std::vector<ExprId> expressions) {
  std::set<ExprId> seen;
  while (!expressions.empty()) {
    const ExprId id = expressions.back();
    expressions.pop_back();
    if (seen.insert(id).second) std::ranges::copy(operands_of(pool[id]), std::back_inserter(expressions));
  }
  return {seen.begin(), seen.end()};
}

}  // namespace assay::ir
