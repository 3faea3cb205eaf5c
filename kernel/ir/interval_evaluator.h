#pragma once

#include <vector>

#include "kernel/ir/expression.h"

/// Interval arithmetic: bounds the value of an expression, given an interval for each variable.
namespace assay::ir {

/// A set of states, given by one range for each variable. It is indexed by VarId.
using IntervalBox = std::vector<Range>;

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
