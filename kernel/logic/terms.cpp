#include "kernel/logic/terms.h"

#include <algorithm>

#include "kernel/base/errors.h"

namespace assay::logic {

using Kind = Term::Kind;

Terms::Terms(ir::ExprPool& pool) : pool_(pool) { intern({Kind::Constant}, Kind::Constant, 0); }

TermId Terms::add(const Formula& formula) {
  // As one literal, `x != 0 && 1 / x > y` still evaluates only what it needs. But `a && before_horizon` stays
  // two, or an automaton would take it to be independent of `a`, and get states that no run reaches.
  const bool is_cut = formula->kind == Formula::Kind::And && formula->operands[1]->is_before_horizon;
  if (!formula->is_temporal && !is_cut) return literal(condition_of(pool_, formula));
  std::vector<TermId> operands;
  for (const Formula& operand : formula->operands) operands.push_back(add(operand));
  switch (formula->kind) {
    case Formula::Kind::Atom: break;
    case Formula::Kind::Not: return !operands[0];
    case Formula::Kind::And: return both(operands[0], operands[1]);
    case Formula::Kind::Or: return either(operands[0], operands[1]);
    case Formula::Kind::Next: return next(operands[0], 1);
    case Formula::Kind::Until: return until(operands[0], operands[1], formula->window);
  }
  unreachable();
}

TermId Terms::literal(ir::ExprId condition) {
  if (const auto known = pool_.constant_value(condition)) return *known != 0 ? TermId::True : TermId::False;
  const auto* unary = std::get_if<ir::Unary>(&pool_[condition].node);
  if (unary != nullptr && unary->op == ir::UnaryOp::Not) return !literal(unary->operand);
  return intern({.kind = Kind::Literal, .condition = condition}, Kind::Literal, 0);
}

TermId Terms::both(TermId a, TermId b) {
  if (a == TermId::True || b == TermId::False || a == b) return b;
  if (b == TermId::True || a == TermId::False) return a;
  return intern({Kind::And, a, b}, Kind::Or, std::max(reach(a), reach(b)));
}

TermId Terms::next(TermId a, double steps) {
  if (steps == 0 || is_constant(a)) return a;
  if (is_negative(a)) return !next(!a, steps);
  return intern({.kind = Kind::Next, .first = a, .steps = steps}, Kind::Next, steps + reach(a));
}

TermId Terms::preview(TermId a, double steps) {
  if (is_constant(a)) return a;
  if (is_negative(a)) return !preview(!a, steps);
  return intern({.kind = Kind::Preview, .first = a, .steps = steps}, Kind::Preview, steps + reach(a));
}

TermId Terms::until(TermId stay, TermId goal, double steps) {
  if (steps == 0 || is_constant(goal) || stay == TermId::False) return goal;
  return intern({Kind::Until, stay, goal, steps}, Kind::Release, steps + std::max(reach(stay), reach(goal)));
}

TermId Terms::until(TermId stay, TermId goal, const Window& window) {
  // No run has more than max_int steps, so all larger bounds are equivalent.
  constexpr double last = ir::max_int;
  const double start = std::min(window.earliest, last + 1);
  const TermId within = until(stay, goal, window.latest > last ? ir::infinity : window.latest - start);
  if (start == 0) return within;
  const TermId stays_till_start = !until(TermId::True, !stay, start - 1);
  return both(stays_till_start, next(within, start));
}

TermId Terms::intern(const Term& term, Kind dual, double reach) {
  const auto [entry, is_new] = ids_.try_emplace(term, static_cast<TermId>(entries_.size()));
  if (is_new) {
    const ir::ExprId condition = dual == Kind::Literal ? pool_.negation(term.condition) : term.condition;
    entries_.push_back({term, reach});
    entries_.push_back({{dual, !term.first, !term.second, term.steps, condition}, reach});
  }
  return entry->second;
}

}  // namespace assay::logic
