#include "kernel/ir/interval_evaluator.h"

#include <algorithm>
#include <utility>

#include "kernel/ir/subexpressions.h"

namespace assay::ir {

IntervalBox declared_ranges(const Model& model) {
  IntervalBox box(model.variables.size());
  std::ranges::transform(model.variables, box.begin(), &Variable::range);
  return box;
}

Range hull_of_elements(const Array& array, const IntervalBox& box) {
  Range all = box[index(array.first)];
  for (std::uint32_t i = 1; i < array.size; ++i) all = hull(all, box[index(array[i])]);
  return all;
}

IntervalEvaluator::IntervalEvaluator(const ExprPool& pool, std::vector<ExprId> expressions)
    : pool_(pool), nodes_(subexpressions_of(pool, std::move(expressions))) {
  if (!nodes_.empty()) ranges_.resize(index(nodes_.back()) + 1);
}

void IntervalEvaluator::evaluate(const IntervalBox& box) {
  for (const ExprId id : nodes_) ranges_[index(id)] = range_of(pool_[id], box);
}

Range IntervalEvaluator::range_of(const Expr& expr, const IntervalBox& box) const {
  if (const auto* read = std::get_if<Read>(&expr.node)) return box[index(read->variable)];
  if (const auto* element = std::get_if<Element>(&expr.node)) {
    const Range elements = hull_of_elements(element->array, box);
    return {elements.low, elements.high, expr.range.may_fail};
  }
  return range_from_operands(expr, [&](ExprId operand) -> const Range& { return (*this)[operand]; });
}

Range range_in_box(const ExprPool& pool, ExprId id, const IntervalBox& box) {
  IntervalEvaluator evaluator(pool, {id});
  evaluator.evaluate(box);
  return evaluator[id];
}

}  // namespace assay::ir
