#include "kernel/ir/find_states.h"

#include <algorithm>
#include <cmath>

#include "kernel/ir/interval_evaluator.h"

// The search bisects the range of one variable after another. It discards each box of states in which
// interval arithmetic shows that the condition is false.

namespace assay::ir {
namespace {

constexpr std::size_t work_budget = 100'000'000;  // In visited nodes. This takes a second or two.
/// Each state that is found earns this many more evaluations, so that only a fruitless search is given up.
constexpr std::size_t evaluations_per_state = 16;

}  // namespace

std::optional<std::vector<State>> find_states(const Model& model, ExprId condition, std::size_t wanted) {
  IntervalEvaluator evaluator(model.expressions, {condition});
  const std::size_t work_per_evaluation = evaluator.size() + model.variables.size();
  std::size_t work = 0;
  std::vector<IntervalBox> pending{declared_ranges(model)};

  std::vector<State> found;
  while (!pending.empty() && found.size() < wanted) {
    if (work > work_budget + found.size() * evaluations_per_state * work_per_evaluation) return std::nullopt;
    IntervalBox box = std::move(pending.back());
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
      evaluator.evaluate(box);
      work += work_per_evaluation;
      if (evaluator[condition].high != 0) pending.push_back(box);
    }
  }
  return found;
}

}  // namespace assay::ir
