#include "kernel/logic/clause.h"

#include <algorithm>

namespace assay::logic {
namespace {

using Kind = Formula::Kind;

Formula joined(ir::ExprPool& pool, std::span<const Formula> parts, Kind connective) {
  if (parts.size() <= 1) return parts.empty() ? atom(pool.boolean(connective == Kind::And)) : parts.front();
  const Formula left = joined(pool, parts.first(parts.size() / 2), connective);
  return Formula({connective, {left, joined(pool, parts.subspan(parts.size() / 2), connective)}});
}

std::string joined_text(std::span<const Clause> parts, const char* connective, const char* if_none) {
  if (parts.size() <= 1) return parts.empty() ? if_none : parts.front().text;
  std::string text;
  for (const Clause& part : parts)
    text += (text.empty() ? "(" : std::string(connective) + "(") + part.text + ")";
  return text;
}

Formula plain_part(ir::ExprPool& pool, const Formula& formula, bool is_initial) {
  std::vector<Formula> parts;
  for (const Formula& conjunct : conjuncts_of(formula)) {
    if (is_initial && !conjunct->is_temporal) parts.push_back(conjunct);
    if (const std::optional<Formula> body = body_of_always(pool, conjunct))
      parts.push_back(plain_part(pool, *body, true));
  }
  return joined(pool, parts, Kind::And);
}

}  // namespace

Clause Clause::of(const Query& query, std::string text, Span span) {
  return {std::get<Formula>(query.subject),
          std::move(text),
          std::move(span),
          {std::make_shared<History>(query.history)}};
}

Clause Clause::from(Formula formula, std::string text, std::span<const Clause> parts) {
  Clause made{std::move(formula), std::move(text)};
  for (const Clause& part : parts) {
    if (!made.span.source) made.span = part.span;
    for (const auto& past : part.pasts) {
      if (std::ranges::find(made.pasts, past) == made.pasts.end()) made.pasts.push_back(past);
    }
  }
  return made;
}

History Clause::history() const {
  History all;
  for (const auto& past : pasts) all = {all.start + past->start, all.advance + past->advance};
  return all;
}

bool Clause::is_trivial(const ir::ExprPool& pool) const {
  return formula->kind == Kind::Atom && pool.constant_value(formula->condition) == 1;
}

Clause all_of(ir::ExprPool& pool, std::span<const Clause> parts) {
  std::vector<Formula> bodies;
  std::vector<Formula> others;
  for (const Clause& part : parts) {
    for (const Formula& conjunct : conjuncts_of(part.formula)) {
      const std::optional<Formula> body = body_of_always(pool, conjunct);
      (body ? bodies : others).push_back(body.value_or(conjunct));
    }
  }
  if (!bodies.empty()) others.push_back(always(pool, joined(pool, bodies, Kind::And)));
  return Clause::from(joined(pool, others, Kind::And), joined_text(parts, " && ", "true"), parts);
}

Clause any_of(ir::ExprPool& pool, std::span<const Clause> parts) {
  std::vector<Formula> formulas;
  for (const Clause& part : parts) formulas.push_back(part.formula);
  return Clause::from(joined(pool, formulas, Kind::Or), joined_text(parts, " || ", "false"), parts);
}

std::vector<Formula> conjuncts_of(const Formula& formula) {
  if (formula->kind != Kind::And) return {formula};
  std::vector<Formula> conjuncts = conjuncts_of(formula->operands[0]);
  std::ranges::copy(conjuncts_of(formula->operands[1]), std::back_inserter(conjuncts));
  return conjuncts;
}

std::optional<Formula> body_of_always(const ir::ExprPool& pool, const Formula& formula) {
  if (formula->kind != Kind::Not || formula->operands[0]->kind != Kind::Until) return std::nullopt;
  const Formula& until = formula->operands[0];
  const Formula& stay = until->operands[0];
  const Formula& goal = until->operands[1];
  const bool is_eventually = stay->kind == Kind::Atom && pool.constant_value(stay->condition) == 1;
  if (!is_eventually || until->window.earliest > 0 || until->window.latest != ir::infinity)
    return std::nullopt;
  return goal->kind == Kind::Not ? goal->operands[0] : !goal;
}

Clause invariant_part(ir::ExprPool& pool, const Clause& clause) {
  return {plain_part(pool, clause.formula, false), "invariants of (" + clause.text + ")", clause.span,
          clause.pasts};
}

Clause initial_part(ir::ExprPool& pool, const Clause& clause) {
  return {plain_part(pool, clause.formula, true), "start of (" + clause.text + ")", clause.span,
          clause.pasts};
}

}  // namespace assay::logic
