#include "kernel/ir/interval_evaluator.h"

#include <algorithm>
#include <set>

#include "kernel/support/match.h"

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
  const IntervalEvaluator& at = *this;
  return match(
      expr.node, [&](const Constant&) { return expr.range; },
      [&](const Read& read) { return box[index(read.variable)]; },
      [&](const Element& element) {
        const auto elements = std::span(box).subspan(index(element.array.first), element.array.size);
        return Range{std::ranges::min(elements, {}, &Range::low).low,
                     std::ranges::max(elements, {}, &Range::high).high, expr.range.may_fail};
      },
      [&](const Lookup&) { return expr.range; },
      [&](const Unary& u) { return ir::range_of(u.op, expr.type, at[u.operand]); },
      [&](const Binary& b) { return ir::range_of(b.op, expr.type, at[b.lhs], at[b.rhs]); },
      [&](const Select& s) { return range_of_select(at[s.condition], at[s.yes], at[s.no]); });
}

Range range_in_box(const ExprPool& pool, ExprId id, const IntervalBox& box) {
  IntervalEvaluator evaluator(pool, {id});
  evaluator.evaluate(box);
  return evaluator[id];
}

}  // namespace assay::ir
