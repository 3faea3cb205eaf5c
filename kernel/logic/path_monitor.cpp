#include "kernel/logic/path_monitor.h"

#include "kernel/logic/clock_expressions.h"

namespace assay::logic {
namespace {

using ir::Block;
using ir::ExprId;
using ir::If;
using FormulaKind = Formula::Kind;

class PathMonitorBuilder {
 public:
  PathMonitorBuilder(ir::Program& program, const VerdictAction& on_verdict)
      : pool_(program.model.expressions), clock_(program), on_verdict_(on_verdict) {}

  std::optional<ir::Monitor> build(const Formula& formula) {
    if (!formula->is_temporal) return until(pool_.boolean(false), condition_of(pool_, formula), {});
    const std::vector<Formula>& operands = formula->operands;
    if (formula->kind == FormulaKind::Not) {
      negated_ = !negated_;
      return build(operands[0]);
    }
    if (operands.front()->is_temporal || operands.back()->is_temporal) return std::nullopt;
    if (formula->kind == FormulaKind::Next) return next(condition_of(pool_, operands[0]));
    const ExprId stay = condition_of(pool_, operands[0]);
    return until(stay, condition_of(pool_, operands[1]), formula->window);
  }

 private:
  ir::Monitor next(ExprId goal) {
    return {.on_state = {{If{clock_.has_jumped(), decide(goal)}}}, .on_halt = decide(goal)};
  }

  ir::Monitor until(ExprId stay, ExprId goal, const Window& window) {
    const Block succeed = decide(pool_.boolean(true));
    const Block fail = decide(pool_.boolean(false));
    const ExprId arrived = pool_.both(clock_.has_reached(window.earliest), goal);
    const ExprId stay_fails = pool_.negation(stay);
    // If `on_state` did not decide, the state satisfies `stay`. So a goal state only has to last until the
    // window opens.
    const ExprId early_goal = pool_.both(pool_.negation(clock_.has_reached(window.earliest)), goal);

    ir::Monitor monitor{.on_halt = decide(early_goal)};
    if (clock_.is_discrete()) {
      const ExprId cannot_succeed = pool_.either(clock_.has_reached(window.latest), stay_fails);
      monitor.on_state = {{If{arrived, succeed, {{If{cannot_succeed, fail}}}}}};
    } else {
      monitor.on_state = {{If{arrived, succeed, {{If{stay_fails, fail}}}}}};
      const ExprId lasts_into_window = window.earliest > 0
                                           ? pool_.both(clock_.is_left_after(window.earliest), early_goal)
                                           : pool_.boolean(false);
      monitor.on_jump = {{If{lasts_into_window, succeed, {{If{clock_.is_left_after(window.latest), fail}}}}}};
    }
    if (window.latest == ir::infinity)
      monitor.bscc_rule = {pool_.either(goal, stay_fails), pool_.boolean(negated_), pool_.boolean(!negated_)};
    return monitor;
  }

  Block decide(ExprId holds) { return on_verdict_(negated_ ? pool_.negation(holds) : holds); }

  ir::ExprPool& pool_;
  ClockExpressions clock_;
  const VerdictAction& on_verdict_;
  bool negated_ = false;
};

}  // namespace

std::optional<ir::Monitor> make_path_monitor(ir::Program& program, const Formula& formula,
                                             const VerdictAction& on_verdict) {
  return PathMonitorBuilder(program, on_verdict).build(formula);
}

}  // namespace assay::logic
