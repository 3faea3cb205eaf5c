#include "kernel/ir/solve.h"

#include <algorithm>

#include <cmath>
#include <set>

#include "kernel/base/match.h"

// Branch and prune: halve the range of one variable after another, and drop every box of states in
// which interval arithmetic shows the condition to be false.

namespace assay::ir {
namespace {

using Box = std::vector<Range>;

constexpr std::size_t work_budget = 100'000'000;  // Nodes visited: a second or two.

class Pruner {
 public:
  Pruner(const ExprPool& pool, ExprId condition) : pool_(pool), ranges_(index(condition) + 1) {
    collect(condition);
  }

  Range range(const Box& box) {
    work_ += nodes_.size() + box.size();
    for (const ExprId id : nodes_) ranges_[index(id)] = range_within(pool_[id], box);
    return ranges_.back();
  }

  bool may_hold(const Box& box) { return range(box).high != 0; }

  bool is_spent() const { return work_ > work_budget; }

 private:
  void collect(ExprId id) {
    if (!nodes_.insert(id).second) return;
    for (const ExprId operand : operands_of(pool_[id])) collect(operand);
  }

  Range range_within(const Expr& expr, const Box& box) const {
    const auto at = [&](ExprId id) { return ranges_[index(id)]; };
    return match(
        expr.node, [&](const Constant&) { return expr.range; },
        [&](const Read& read) { return box[index(read.variable)]; },
        [&](const Element& element) {
          const auto elements = std::span(box).subspan(index(element.array.first), element.array.size);
          return Range{std::ranges::min(elements, {}, &Range::low).low,
                       std::ranges::max(elements, {}, &Range::high).high, expr.range.may_fail};
        },
        [&](const Unary& u) { return range_of(u.op, expr.type, at(u.operand)); },
        [&](const Binary& b) { return range_of(b.op, expr.type, at(b.lhs), at(b.rhs)); },
        [&](const Select& s) { return range_of_select(at(s.condition), at(s.yes), at(s.no)); });
  }

  const ExprPool& pool_;
  std::set<ExprId> nodes_;  // In order, so operands come first.
  std::vector<Range> ranges_;
  std::size_t work_ = 0;
};

}  // namespace

Range range_within(const ExprPool& pool, ExprId id, const std::vector<Range>& box) {
  return Pruner(pool, id).range(box);
}

std::optional<std::vector<State>> find_states(const Model& model, ExprId condition, std::size_t wanted) {
  Pruner pruner(model.expressions, condition);
  std::vector<Box> pending(1);
  for (const Variable& variable : model.variables) pending.back().push_back(variable.range);

  std::vector<State> found;
  while (!pending.empty() && found.size() < wanted) {
    if (pruner.is_spent()) return std::nullopt;
    Box box = std::move(pending.back());
    pending.pop_back();
    const auto open = std::ranges::find_if_not(box, &Range::is_point);
    if (open == box.end()) {
      State state(box.size());
      std::ranges::transform(box, state.begin(), &Range::low);
      if (evaluate(model.expressions, condition, state) != 0) found.push_back(std::move(state));
      continue;
    }
    const Value middle = std::floor((open->low + open->high) / 2);
    for (const Range half : {Range{middle + 1, open->high}, Range{open->low, middle}}) {
      *open = half;
      if (pruner.may_hold(box)) pending.push_back(box);
    }
  }
  return found;
}

}  // namespace assay::ir
