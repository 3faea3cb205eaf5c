#include "kernel/smc/methods/importance_function.h"

#include <algorithm>
#include <map>

#include "kernel/ir/expr_handle.h"
#include "kernel/logic/clock_expressions.h"
#include "kernel/logic/horizon.h"
#include "kernel/smc/methods/goal_distance.h"
#include "kernel/support/errors.h"

namespace assay::methods {
namespace {

using ir::BinaryOp;
using ir::ExprHandle;
using ir::ExprId;

/// Returns a state condition that must hold at some time for the formula to have the value `wanted`. A
/// formula that only says that something never happens gives `true`.
ExprId necessary_condition(ir::ExprPool& pool, const logic::Formula& formula, bool wanted) {
  using enum logic::Formula::Kind;
  const std::vector<logic::Formula>& operands = formula->operands;
  switch (formula->kind) {
    case Atom: return wanted ? formula->condition : pool.negation(formula->condition);
    case Not: return necessary_condition(pool, operands[0], !wanted);
    case Next: return necessary_condition(pool, operands[0], wanted);
    case And:
    case Or: {
      const ExprId first = necessary_condition(pool, operands[0], wanted);
      return pool.binary((formula->kind == And) == wanted ? BinaryOp::And : BinaryOp::Or, first,
                         necessary_condition(pool, operands[1], wanted));
    }
    case Until: {
      if (wanted) return necessary_condition(pool, operands[1], true);
      const ExprId left_violated = necessary_condition(pool, operands[0], false);
      return pool.constant_value(left_violated) ? pool.boolean(true) : left_violated;
    }
  }
  unreachable();
}

/// Measures how far a state's values are from making a condition true; the gap is 0 where it holds. This is
/// the branch distance of search-based testing: a conjunction adds gaps, and a disjunction takes their
/// minimum.
class GapFunction {
 public:
  explicit GapFunction(ir::Model& model) : pool_(model.expressions), start_(model.initial_state()) {}

  ExprHandle of(ExprId condition, bool wanted) {
    const auto known = known_.find({condition, wanted});
    if (known != known_.end()) return {pool_, known->second};
    const ExprHandle gap = compute(condition, wanted);
    known_[{condition, wanted}] = gap.id;
    return gap;
  }

 private:
  ExprHandle compute(ExprId condition, bool wanted) {
    const ir::Expr expr = pool_[condition];
    if (const auto* unary = std::get_if<ir::Unary>(&expr.node);
        unary != nullptr && unary->op == ir::UnaryOp::Not)
      return of(unary->operand, !wanted);
    const auto* binary = std::get_if<ir::Binary>(&expr.node);
    if (binary != nullptr && (binary->op == BinaryOp::And || binary->op == BinaryOp::Or)) {
      const ExprHandle first = of(binary->lhs, wanted);
      const ExprHandle second = of(binary->rhs, wanted);
      return (binary->op == BinaryOp::And) == wanted ? first + second : min(first, second);
    }
    if (expr.range.may_fail) return {pool_, pool_.real(0)};  // Out of its context, this operand might fail.
    const ExprHandle is_missed{pool_, wanted ? pool_.negation(condition) : condition};
    if (binary == nullptr || pool_[binary->lhs].type == ir::Type::Bool ||
        binary->op == (wanted ? BinaryOp::NotEqual : BinaryOp::Equal))
      return select(is_missed, 1, 0);
    const ExprHandle lhs{pool_, pool_.as_real(binary->lhs)};
    const ExprHandle difference =
        apply(ir::UnaryOp::Abs, lhs - ExprHandle{pool_, pool_.as_real(binary->rhs)});
    return select(is_missed,
                  pool_[binary->lhs].type == ir::Type::Int ? difference + 1.0 : normalized(difference), 0);
  }

  /// Reals have arbitrary units, so each distance is scaled to be 10 in the initial state.
  ExprHandle normalized(ExprHandle difference) {
    const double at_start = ir::evaluate(pool_, difference.id, start_);
    return at_start > 0 && std::isfinite(at_start) ? difference * (10 / at_start) : difference;
  }

  ir::ExprPool& pool_;
  ir::State start_;
  std::map<std::pair<ExprId, bool>, ExprId> known_;
};

}  // namespace

RareTarget rare_target(const QueryContext& context, bool is_complement, ir::Model& model) {
  ir::ExprPool& pool = model.expressions;
  const auto& formula = std::get<logic::Formula>(context.query.subject);
  RareTarget target{necessary_condition(pool, formula, !is_complement), pool.boolean(true),
                    context.horizon ? relevant_steps(context.query, *context.horizon).last : ir::infinity};
  if (const std::optional<logic::SimplePath> path = logic::as_simple_path(formula)) {
    if (path->is_negated == is_complement) target.invariant = condition_of(pool, path->stay);
    target.time_bound = std::min(target.time_bound, path->window.latest);
  }
  return target;
}

std::optional<ExprId> make_importance_function(ImportanceKind kind, const QueryContext& context,
                                               const RareTarget& target, ir::Program& program) {
  const bool has_goal = !program.model.expressions.constant_value(target.goal);
  switch (kind) {
    case ImportanceKind::Given: return context.importance;
    case ImportanceKind::Distance: {
      const auto* commands = std::get_if<ir::GuardedCommands>(&program.model.behaviour);
      return has_goal && commands != nullptr ? distance_importance(program.model, *commands, target)
                                             : std::nullopt;
    }
    case ImportanceKind::Gap:
      return has_goal ? std::optional((0.0 - GapFunction(program.model).of(target.goal, true)).id)
                      : std::nullopt;
    case ImportanceKind::Survival:
      return std::isfinite(target.time_bound) || program.model.tick()
                 ? std::optional(logic::ClockExpressions(program).entry_time())
                 : std::nullopt;
  }
  unreachable();
}

}  // namespace assay::methods
