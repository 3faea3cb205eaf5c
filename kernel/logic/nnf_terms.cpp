#include "kernel/logic/nnf_terms.h"

#include <algorithm>

#include "kernel/support/errors.h"

namespace assay::logic {
namespace {

using NnfTermKind = NnfTerm::Kind;

}  // namespace

NnfTermPool::NnfTermPool(ir::ExprPool& pool) : pool_(pool) {
  intern({NnfTermKind::Constant}, NnfTermKind::Constant, 0);
}

NnfTermId NnfTermPool::add(const Formula& formula) {
  // A condition without temporal operators becomes one literal, so that `x != 0 && 1 / x > y` still evaluates
  // only what it needs. But `a && before_horizon` stays two literals. Otherwise an automaton would take it to
  // be independent of `a`, and get states that no run reaches.
  const bool is_cut = formula->kind == Formula::Kind::And && formula->operands[1]->is_before_horizon;
  if (!formula->is_temporal && !is_cut) return literal(condition_of(pool_, formula));
  std::vector<NnfTermId> operands;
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

NnfTermId NnfTermPool::literal(ir::ExprId condition) {
  if (const auto known = pool_.constant_value(condition))
    return *known != 0 ? NnfTermId::True : NnfTermId::False;
  const auto* unary = std::get_if<ir::Unary>(&pool_[condition].node);
  if (unary != nullptr && unary->op == ir::UnaryOp::Not) return !literal(unary->operand);
  return intern({.kind = NnfTermKind::Literal, .condition = condition}, NnfTermKind::Literal, 0);
}

NnfTermId NnfTermPool::both(NnfTermId a, NnfTermId b) {
  if (a == NnfTermId::True || b == NnfTermId::False || a == b) return b;
  if (b == NnfTermId::True || a == NnfTermId::False) return a;
  return intern({NnfTermKind::And, a, b}, NnfTermKind::Or, std::max(temporal_depth(a), temporal_depth(b)));
}

NnfTermId NnfTermPool::next(NnfTermId a, double steps) {
  if (steps == 0 || is_constant(a)) return a;
  if (is_negative(a)) return !next(!a, steps);
  return intern({.kind = NnfTermKind::Next, .first = a, .steps = steps}, NnfTermKind::Next,
                steps + temporal_depth(a));
}

NnfTermId NnfTermPool::lookahead(NnfTermId a, double steps) {
  if (is_constant(a)) return a;
  if (is_negative(a)) return !lookahead(!a, steps);
  return intern({.kind = NnfTermKind::Lookahead, .first = a, .steps = steps}, NnfTermKind::Lookahead,
                steps + temporal_depth(a));
}

NnfTermId NnfTermPool::until(NnfTermId stay, NnfTermId goal, double steps) {
  if (steps == 0 || is_constant(goal) || stay == NnfTermId::False) return goal;
  return intern({NnfTermKind::Until, stay, goal, steps}, NnfTermKind::Release,
                steps + std::max(temporal_depth(stay), temporal_depth(goal)));
}

NnfTermId NnfTermPool::until(NnfTermId stay, NnfTermId goal, const Window& window) {
  // No run has more than max_int steps, so all larger bounds are equivalent.
  constexpr double last = ir::max_int;
  const double start = std::min(window.earliest, last + 1);
  const NnfTermId within = until(stay, goal, window.latest > last ? ir::infinity : window.latest - start);
  if (start == 0) return within;
  const NnfTermId stays_till_start = !until(NnfTermId::True, !stay, start - 1);
  return both(stays_till_start, next(within, start));
}

NnfTermId NnfTermPool::intern(const NnfTerm& term, NnfTermKind dual, double depth) {
  const auto [entry, is_new] = ids_.try_emplace(term, static_cast<NnfTermId>(entries_.size()));
  if (is_new) {
    const ir::ExprId condition =
        dual == NnfTermKind::Literal ? pool_.negation(term.condition) : term.condition;
    entries_.push_back({term, depth});
    entries_.push_back({{dual, !term.first, !term.second, term.steps, condition}, depth});
  }
  return entry->second;
}

}  // namespace assay::logic
