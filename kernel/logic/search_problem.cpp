#include "kernel/logic/search_problem.h"

#include <algorithm>
#include <array>
#include <set>

#include "kernel/ir/definedness.h"
#include "kernel/ir/effects.h"
#include "kernel/ir/moves_to_script.h"
#include "kernel/ir/subexpressions.h"
#include "kernel/support/diagnostic.h"

namespace assay::logic {
namespace {

std::optional<ir::ExprId> ensure_script(ir::Model& model) {
  const auto* commands = std::get_if<ir::GuardedCommands>(&model.behaviour);
  if (commands == nullptr) return std::nullopt;
  const ir::ExprId is_deadlock = deadlock_condition(model.expressions, *commands);
  lower_moves_to_script(model);
  return true_or_undefined(model.expressions, is_deadlock);
}

Formula temporal_part(ir::ExprPool& pool, const Formula& formula) {
  if (!formula->is_temporal) return atom(pool.boolean(true));
  if (formula->kind != Formula::Kind::And) return formula;
  return temporal_part(pool, formula->operands[0]) && temporal_part(pool, formula->operands[1]);
}

bool has_time_bounds(const Formula& formula) {
  return (formula->kind == Formula::Kind::Until &&
          (formula->window.earliest > 0 || formula->window.latest != ir::infinity)) ||
         std::ranges::any_of(formula->operands, has_time_bounds);
}

ir::Model checked(ir::Model model, const AnnotatedFormula& assumed, const AnnotatedFormula& sought) {
  check_verifiable(assumed, model.time());
  check_verifiable(sought, model.time());
  return model;
}

/// An undefined conjunct counts as true. This is applied to each conjunct separately, so that an undefined
/// one does not disable the others.
ir::ExprId initial_constraint_of(ir::ExprPool& pool, const Formula& hypothesis) {
  std::vector<ir::ExprId> conditions;
  for (const Formula& conjunct : conjuncts_of(hypothesis)) {
    if (!conjunct->is_temporal) conditions.push_back(true_or_undefined(pool, condition_of(pool, conjunct)));
  }
  return pool.all_of(conditions);
}

bool has_rounding(const ir::ExprPool& pool, std::vector<ir::ExprId> expressions) {
  static const std::set exact_unaries{ir::UnaryOp::Negate, ir::UnaryOp::Abs, ir::UnaryOp::ToReal,
                                      ir::UnaryOp::CheckFinite};
  return std::ranges::any_of(subexpressions_of(pool, std::move(expressions)), [&](ir::ExprId id) {
    const auto* unary = std::get_if<ir::Unary>(&pool[id].node);
    const auto* binary = std::get_if<ir::Binary>(&pool[id].node);
    const bool computes =
        (unary != nullptr && !exact_unaries.contains(unary->op)) ||
        (binary != nullptr && binary->op != ir::BinaryOp::Min && binary->op != ir::BinaryOp::Max);
    return computes && pool[id].type == ir::Type::Real;
  });
}

}  // namespace

void check_verifiable(const AnnotatedFormula& annotated, ir::Time time) {
  check_size(annotated.formula, annotated.span);
  if (time == ir::Time::Continuous && has_time_bounds(annotated.formula))
    reject(annotated.span, "time bounds in a CTMC cannot be verified", "leave them out, or use assay check");
}

SearchProblem::SearchProblem(ir::Model subject, const AnnotatedFormula& assumed,
                             const AnnotatedFormula& sought, SearchOrigin from)
    : model(checked(std::move(subject), assumed, sought)),
      origin(from),
      history(AnnotatedFormula::from_parts(sought.formula, "", std::array{assumed, sought}).history()),
      is_deadlock(ensure_script(model)),
      hypothesis(assumed.formula),
      goal(sought.formula),
      initial_constraint(initial_constraint_of(model.expressions, hypothesis)),
      tableau(model, temporal_part(model.expressions, hypothesis), goal, sought.span) {
  std::vector<ir::ExprId> conditions = tableau.conditions();
  carried =
      carried_variables(model, start() + history.start, step(), model.expressions.variables_read(conditions));
  conditions.push_back(initial_constraint);
  observed = model.expressions.variables_read(conditions);
  for_each_reachable_statement(model, {start().front(), step().back()}, [&](const ir::Statement& statement) {
    may_fault = may_fault || may_fail(model, statement);
  });
  for_each_reachable_statement(model, start() + history.start + step(), [&](const ir::Statement& statement) {
    std::ranges::copy(expressions_of(statement), std::back_inserter(conditions));
  });
  uses_rounding = has_rounding(model.expressions, std::move(conditions));
  uniform_inputs = find_uniform_inputs(model);
}

}  // namespace assay::logic
