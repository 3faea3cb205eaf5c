#include "kernel/methods/importance.h"

#include <algorithm>
#include <map>

#include "kernel/base/errors.h"
#include "kernel/ir/arithmetic.h"
#include "kernel/logic/clock_terms.h"
#include "kernel/logic/horizon.h"
#include "kernel/methods/distances.h"

namespace assay::methods {
namespace {

using ir::BinaryOp;
using ir::ExprId;
using ir::Real;

/// Returns a state condition that must hold at some time for the formula to have the value `wanted`. A
/// formula that only says that something never happens gives `true`.
ExprId sign_of(ir::ExprPool& pool, const logic::Formula& formula, bool wanted) {
  using enum logic::Formula::Kind;
  const std::vector<logic::Formula>& operands = formula->operands;
  switch (formula->kind) {
    case Atom: return wanted ? formula->condition : pool.negation(formula->condition);
    case Not: return sign_of(pool, operands[0], !wanted);
    case Next: return sign_of(pool, operands[0], wanted);
    case And:
    case Or: {
      const ExprId first = sign_of(pool, operands[0], wanted);
      return pool.binary((formula->kind == And) == wanted ? BinaryOp::And : BinaryOp::Or, first,
                         sign_of(pool, operands[1], wanted));
    }
    case Until: {
      if (wanted) return sign_of(pool, operands[1], true);
      const ExprId strayed = sign_of(pool, operands[0], false);
      return pool.constant_value(strayed) ? pool.boolean(true) : strayed;
    }
  }
  unreachable();
}

/// Measures how far a state's values are from making a condition true; the gap is 0 where it holds. This is
/// the branch distance of search-based testing: a conjunction adds gaps, and a disjunction takes their
/// minimum.
class Gaps {
 public:
  explicit Gaps(ir::Model& model) : pool_(model.expressions), start_(model.initial_state()) {}

  Real of(ExprId condition, bool wanted) {
    const auto known = known_.find({condition, wanted});
    if (known != known_.end()) return {pool_, known->second};
    const Real gap = work_out(condition, wanted);
    known_[{condition, wanted}] = gap.id;
    return gap;
  }

 private:
  Real work_out(ExprId condition, bool wanted) {
    const ir::Expr expr = pool_[condition];
    if (const auto* unary = std::get_if<ir::Unary>(&expr.node);
        unary != nullptr && unary->op == ir::UnaryOp::Not)
      return of(unary->operand, !wanted);
    const auto* binary = std::get_if<ir::Binary>(&expr.node);
    if (binary != nullptr && (binary->op == BinaryOp::And || binary->op == BinaryOp::Or)) {
      const Real first = of(binary->lhs, wanted);
      const Real second = of(binary->rhs, wanted);
      return (binary->op == BinaryOp::And) == wanted ? first + second : min(first, second);
    }
    if (expr.range.may_fail) return {pool_, pool_.real(0)};  // Out of its context, this operand might fail.
    const Real is_missed{pool_, wanted ? pool_.negation(condition) : condition};
    if (binary == nullptr || pool_[binary->lhs].type == ir::Type::Bool ||
        binary->op == (wanted ? BinaryOp::NotEqual : BinaryOp::Equal))
      return select(is_missed, 1, 0);
    const Real lhs{pool_, pool_.as_real(binary->lhs)};
    const Real apart = apply(ir::UnaryOp::Abs, lhs - Real{pool_, pool_.as_real(binary->rhs)});
    return select(is_missed, pool_[binary->lhs].type == ir::Type::Int ? apart + 1.0 : in_steps(apart), 0);
  }

  /// Reals have arbitrary units, so each distance is scaled to be 10 in the initial state.
  Real in_steps(Real apart) {
    const double at_start = ir::evaluate(pool_, apart.id, start_);
    return at_start > 0 && std::isfinite(at_start) ? apart * (10 / at_start) : apart;
  }

  ir::ExprPool& pool_;
  ir::State start_;
  std::map<std::pair<ExprId, bool>, ExprId> known_;
};

}  // namespace

Aim aim_of(const Brief& brief, bool is_complement, ir::Model& model) {
  ir::ExprPool& pool = model.expressions;
  const auto& formula = std::get<logic::Formula>(brief.query.subject);
  Aim aim{sign_of(pool, formula, !is_complement), pool.boolean(true),
          brief.horizon ? judged_steps(brief.query, *brief.horizon).last : ir::infinity};
  if (const std::optional<logic::SimplePath> path = logic::as_simple_path(formula)) {
    if (path->is_negated == is_complement) aim.stay = condition_of(pool, path->stay);
    aim.duration = std::min(aim.duration, path->window.latest);
  }
  return aim;
}

std::optional<ExprId> importance_of(Importance kind, const Brief& brief, const Aim& aim,
                                    ir::Program& program) {
  const bool has_goal = !program.model.expressions.constant_value(aim.goal);
  switch (kind) {
    case Importance::Given: return brief.importance;
    case Importance::Distance:
      return has_goal && !program.model.script ? nearness(program.model, aim) : std::nullopt;
    case Importance::Gap:
      return has_goal ? std::optional((0.0 - Gaps(program.model).of(aim.goal, true)).id) : std::nullopt;
    case Importance::Survival:
      return std::isfinite(aim.duration) || program.model.script
                 ? std::optional(logic::ClockTerms(program).entry())
                 : std::nullopt;
  }
  unreachable();
}

}  // namespace assay::methods
