#include "kernel/ir/interval_evaluator.h"

#include <algorithm>
#include <set>

namespace assay::ir {

IntervalEvaluator::IntervalEvaluator(const ExprPool& pool, std::vector<ExprId> expressions) : pool_(pool) {
  std::set<ExprId> seen;
  while (!expressions.empty()) {
    const ExprId id = expressions.back();
    expressions.pop_back();
    if (seen.insert(id).second) std::ranges::copy(operands_of(pool[id]), std::back_inserter(expressions));
  }
  nodes_.assign(seen.begin(), seen.end());
  if (!nodes_.empty()) ranges_.resize(index(nodes_.back()) + 1);
}

void IntervalEvaluator::evaluate(const IntervalBox& box) {
  for (const ExprId id : nodes_) ranges_[index(id)] = range_of(pool_[id], box);
}

Range IntervalEvaluator::range_of(const Expr& expr, const IntervalBox& box) const {
  if (const auto* read = std::get_if<Read>(&expr.node)) return box[index(read->variable)];
  if (const auto* element = std::get_if<Element>(&expr.node)) {
    const auto elements = std::span(box).subspan(index(element->array.first), element->array.size);
    return {std::ranges::min(elements, {}, &Range::low).low,
            std::ranges::max(elements, {}, &Range::high).high, expr.range.may_fail};
  }
  return range_from_operands(expr, [&](ExprId operand) -> const Range& { return (*this)[operand]; });
}

Range range_in_box(const ExprPool& pool, ExprId id, const IntervalBox& box) {
  IntervalEvaluator evaluator(pool, {id});
  evaluator.evaluate(box);
  return evaluator[id];
}

}  // namespace assay::ir
