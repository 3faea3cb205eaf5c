#include "kernel/logic/problem.h"

#include <algorithm>
#include <array>
#include <set>

#include "kernel/base/diagnostic.h"
#include "kernel/ir/definedness.h"
#include "kernel/ir/effects.h"
#include "kernel/ir/scripting.h"

namespace assay::logic {
namespace {

std::optional<ir::ExprId> give_script(ir::Model& model) {
  if (model.script) return std::nullopt;
  const ir::ExprId is_deadlock = deadlock_condition(model);
  script_moves(model);
  return may_hold(model.expressions, is_deadlock);
}

Formula temporal_part(ir::ExprPool& pool, const Formula& formula) {
  if (!formula->is_temporal) return atom(pool.boolean(true));
  if (formula->kind != Formula::Kind::And) return formula;
  return temporal_part(pool, formula->operands[0]) && temporal_part(pool, formula->operands[1]);
}

bool counts_steps(const Formula& formula) {
  return (formula->kind == Formula::Kind::Until &&
          (formula->window.earliest > 0 || formula->window.latest != ir::infinity)) ||
         std::ranges::any_of(formula->operands, counts_steps);
}

const Formula& checked(const Clause& clause, const ir::Model& model) {
  check_size(clause.formula, clause.span);
  if (model.time == ir::Time::Continuous && counts_steps(clause.formula))
    reject(clause.span, "time bounds in a CTMC cannot be verified", "leave them out, or use assay check");
  return clause.formula;
}

/// An undefined conjunct counts as true. This is applied to each conjunct separately, so that an undefined
/// one does not disable the others.
ir::ExprId admission(ir::ExprPool& pool, const Formula& hypothesis) {
  std::vector<ir::ExprId> conditions;
  for (const Formula& conjunct : conjuncts_of(hypothesis)) {
    if (!conjunct->is_temporal) conditions.push_back(may_hold(pool, condition_of(pool, conjunct)));
  }
  return pool.all_of(conditions);
}

bool has_rounding(const ir::ExprPool& pool, std::vector<ir::ExprId> expressions) {
  static const std::set exact_unaries{ir::UnaryOp::Negate, ir::UnaryOp::Abs, ir::UnaryOp::ToReal,
                                      ir::UnaryOp::Finite};
  for (std::set<ir::ExprId> seen; !expressions.empty();) {
    const ir::ExprId id = expressions.back();
    expressions.pop_back();
    if (!seen.insert(id).second) continue;
    const auto* unary = std::get_if<ir::Unary>(&pool[id].node);
    const auto* binary = std::get_if<ir::Binary>(&pool[id].node);
    const bool computes =
        (unary != nullptr && !exact_unaries.contains(unary->op)) ||
        (binary != nullptr && binary->op != ir::BinaryOp::Min && binary->op != ir::BinaryOp::Max);
    if (computes && pool[id].type == ir::Type::Real) return true;
    std::ranges::copy(operands_of(pool[id]), std::back_inserter(expressions));
  }
  return false;
}

}  // namespace

Problem::Problem(ir::Model subject, const Clause& assumed, const Clause& sought, Origin from)
    : model(std::move(subject)),
      origin(from),
      history(Clause::from(sought.formula, "", std::array{assumed, sought}).history()),
      is_deadlock(give_script(model)),
      hypothesis(checked(assumed, model)),
      goal(checked(sought, model)),
      admits(admission(model.expressions, hypothesis)),
      tableau(model, temporal_part(model.expressions, hypothesis), goal, sought.span) {
  std::vector<ir::ExprId> conditions = tableau.conditions();
  carried =
      carried_variables(model, start() + history.start, step(), model.expressions.variables_read(conditions));
  conditions.push_back(admits);
  observed = model.expressions.variables_read(conditions);
  for_each_reachable(model, {start().front(), step().back()}, [&](const ir::Statement& statement) {
    may_fault = may_fault || may_fail(model, statement);
  });
  for_each_reachable(model, start() + history.start + step(), [&](const ir::Statement& statement) {
    std::ranges::copy(expressions_of(statement), std::back_inserter(conditions));
  });
  rounds = has_rounding(model.expressions, std::move(conditions));
  uniform_inputs = find_uniform_inputs(model);
}

}  // namespace assay::logic
