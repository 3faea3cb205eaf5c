#pragma once

#include <optional>
#include <vector>

#include "kernel/ir/model.h"
#include "kernel/support/match.h"

/// Interval arithmetic: bounds the value of an expression, given an interval for each variable.
namespace assay::ir {

/// Returns the smallest interval that contains both.
inline Range hull(const Range& a, const Range& b) {
  return {std::min(a.low, b.low), std::max(a.high, b.high)};
}

/// Returns nothing if the intervals are disjoint.
inline std::optional<Range> intersection(const Range& a, const Range& b) {
  const Range both{std::max(a.low, b.low), std::min(a.high, b.high)};
  return both.low <= both.high ? std::optional(both) : std::nullopt;
}

/// Returns the intersection. If that is empty, no run gets there and any result is correct, so it returns the
/// nearest end of `limits`.
inline Range clamp_range(const Range& range, const Range& limits) {
  return {std::clamp(range.low, limits.low, limits.high), std::clamp(range.high, limits.low, limits.high)};
}

/// Evaluates one node, given a function from the id of an operand to its range. A node that reads a variable
/// or a table gets its static range, so a caller that knows more about variables handles those nodes itself.
template <class OperandRange>
Range range_from_operands(const Expr& expr, const OperandRange& at) {
  return match(
      expr.node, [&](const Constant&) { return expr.range; }, [&](const Read&) { return expr.range; },
      [&](const Element&) { return expr.range; }, [&](const Lookup&) { return expr.range; },
      [&](const Unary& u) { return range_of(u.op, expr.type, at(u.operand)); },
      [&](const Binary& b) { return range_of(b.op, expr.type, at(b.lhs), at(b.rhs)); },
      [&](const Select& s) { return range_of_select(at(s.condition), at(s.yes), at(s.no)); });
}

/// A set of states, given by one range for each variable. It is indexed by VarId.
using IntervalBox = std::vector<Range>;

IntervalBox declared_ranges(const Model& model);
Range hull_of_elements(const Array& array, const IntervalBox& box);

/// Evaluates a fixed set of expressions in interval arithmetic. It can be reused for many boxes.
class IntervalEvaluator {
 public:
  IntervalEvaluator(const ExprPool& pool, std::vector<ExprId> expressions);

  void evaluate(const IntervalBox& box);
  /// Returns the range of one of the expressions, or of a subexpression, in the box last evaluated.
  const Range& operator[](ExprId id) const { return ranges_[index(id)]; }
  /// Returns the number of nodes that `evaluate` visits.
  std::size_t size() const { return nodes_.size(); }

 private:
  Range range_of(const Expr& expr, const IntervalBox& box) const;

  const ExprPool& pool_;
  std::vector<ExprId> nodes_;  // Sorted by id, so operands come first.
  std::vector<Range> ranges_;
};

Range range_in_box(const ExprPool& pool, ExprId id, const IntervalBox& box);

}  // namespace assay::ir
