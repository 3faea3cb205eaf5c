#include "kernel/ir/guard_narrowing.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <array>

#include "kernel/ir/abstract_state.h"
#include "kernel/ir/evaluate.h"
#include "kernel/ir/interval_evaluator.h"

namespace assay::ir {
namespace {

using testing::ElementsAre;
using testing::Pair;

TEST(GuardNarrowing, NegationsArePushedThroughConjunctionsOnly) {
  Model model;
  ExprPool& pool = model.expressions;
  const auto flag = [&](const char* name) { return model.read(model.add({name, Type::Bool, {0, 1}})); };
  const ExprId a = flag("a");
  const ExprId b = flag("b");
  const ExprId c = flag("c");
  const ExprId guard = pool.both(a, pool.negation(pool.either(b, c)));
  const auto parts_if = [&](bool holds) {
    std::vector<std::pair<ExprId, bool>> parts;
    for_each_implied_part(pool, guard, holds,
                          [&](ExprId part, bool value) { parts.emplace_back(part, value); });
    return parts;
  };
  EXPECT_THAT(parts_if(true), ElementsAre(Pair(a, true), Pair(b, false), Pair(c, false)));
  EXPECT_THAT(parts_if(false), ElementsAre(Pair(guard, false)));
}

/// Returns the smallest box around the values of two ints at which the condition has the given value.
std::optional<IntervalBox> hull_of_solutions(const Model& model, ExprId condition, bool holds) {
  const IntervalBox declared = declared_ranges(model);
  std::optional<IntervalBox> box;
  for (auto x = static_cast<int>(declared[0].low); x <= declared[0].high; ++x) {
    for (auto y = static_cast<int>(declared[1].low); y <= declared[1].high; ++y) {
      if ((evaluate(model.expressions, condition, State{1.0 * x, 1.0 * y}) != 0) != holds) continue;
      const IntervalBox point{Range::exactly(x), Range::exactly(y)};
      box = box ? IntervalBox{hull((*box)[0], point[0]), hull((*box)[1], point[1])} : point;
    }
  }
  return box;
}

void expect_tightest_bounds(BinaryOp op, bool holds, const Range& of_x, const Range& of_y) {
  SCOPED_TRACE(fmt::format("operator {} is {} for [{}, {}] and [{}, {}]", static_cast<int>(op), holds,
                           of_x.low, of_x.high, of_y.low, of_y.high));
  Model model;
  const std::array variables{model.add({"x", Type::Int, of_x, of_x.low}),
                             model.add({"y", Type::Int, of_y, of_y.low})};
  const ExprId condition = model.expressions.binary(op, model.read(variables[0]), model.read(variables[1]));
  AbstractState known(model);
  known.assume(condition, holds);
  const std::optional<IntervalBox> expected = hull_of_solutions(model, condition, holds);
  ASSERT_EQ(known.is_empty(), !expected);
  if (!expected) return;
  for (const VarId id : variables) {
    EXPECT_EQ(known.range_of(id).low, (*expected)[index(id)].low);
    EXPECT_EQ(known.range_of(id).high, (*expected)[index(id)].high);
  }
}

TEST(GuardNarrowing, AComparisonOfTwoIntsGivesTheTightestBounds) {
  const std::array<Range, 6> ranges{{{0, 0}, {0, 1}, {0, 3}, {1, 2}, {2, 5}, {3, 3}}};
  for (const BinaryOp op : {BinaryOp::Less, BinaryOp::LessEqual, BinaryOp::Equal, BinaryOp::NotEqual}) {
    for (const Range& of_x : ranges) {
      for (const Range& of_y : ranges) {
        for (const bool holds : {true, false}) expect_tightest_bounds(op, holds, of_x, of_y);
      }
    }
  }
}

}  // namespace
}  // namespace assay::ir
