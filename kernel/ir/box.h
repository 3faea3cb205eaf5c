#pragma once

#include <vector>

#include "kernel/ir/expression.h"

namespace assay::ir {

/// The states in which each variable, by its id, keeps to a range.
using Box = std::vector<Range>;

/// Interval arithmetic on some expressions, for one box after another.
class BoxEvaluator {
 public:
  BoxEvaluator(const ExprPool& pool, std::vector<ExprId> expressions);

  void enter(const Box& box);
  /// Of one of the expressions, or a part of one, in that box.
  const Range& operator[](ExprId id) const { return ranges_[index(id)]; }
  /// The nodes that `enter` visits.
  std::size_t size() const { return nodes_.size(); }

 private:
  Range range_of(const Expr& expr, const Box& box) const;

  const ExprPool& pool_;
  std::vector<ExprId> nodes_;  // In order, so operands come first.
  std::vector<Range> ranges_;
};

Range range_within(const ExprPool& pool, ExprId id, const Box& box);

}  // namespace assay::ir
