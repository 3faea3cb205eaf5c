#include "kernel/logic/annotated_formula.h"

#include <algorithm>

namespace assay::logic {
namespace {

using FormulaKind = Formula::Kind;

Formula joined(ir::ExprPool& pool, std::span<const Formula> parts, FormulaKind connective) {
  if (parts.size() <= 1)
    return parts.empty() ? atom(pool.boolean(connective == FormulaKind::And)) : parts.front();
  const Formula left = joined(pool, parts.first(parts.size() / 2), connective);
  return Formula({connective, {left, joined(pool, parts.subspan(parts.size() / 2), connective)}});
}

std::string joined_text(std::span<const AnnotatedFormula> parts, const char* connective,
                        const char* if_none) {
  if (parts.size() <= 1) return parts.empty() ? if_none : parts.front().text;
  std::string text;
  for (const AnnotatedFormula& part : parts)
    text += (text.empty() ? "(" : std::string(connective) + "(") + part.text + ")";
  return text;
}

Formula propositional_part(ir::ExprPool& pool, const Formula& formula, bool is_initial) {
  std::vector<Formula> parts;
  for (const Formula& conjunct : conjuncts_of(formula)) {
    if (is_initial && !conjunct->is_temporal) parts.push_back(conjunct);
    if (const std::optional<Formula> body = body_of_always(pool, conjunct))
      parts.push_back(propositional_part(pool, *body, true));
  }
  return joined(pool, parts, FormulaKind::And);
}

}  // namespace

AnnotatedFormula AnnotatedFormula::from_query(const Query& query, std::string text, Span span) {
  return {std::get<Formula>(query.subject),
          std::move(text),
          std::move(span),
          {std::make_shared<HistoryUpdates>(query.history)}};
}

AnnotatedFormula AnnotatedFormula::from_parts(Formula formula, std::string text,
                                              std::span<const AnnotatedFormula> parts) {
  AnnotatedFormula made{std::move(formula), std::move(text)};
  for (const AnnotatedFormula& part : parts) {
    if (!made.span.source) made.span = part.span;
    for (const auto& shared_history : part.histories) {
      if (std::ranges::find(made.histories, shared_history) == made.histories.end())
        made.histories.push_back(shared_history);
    }
  }
  return made;
}

HistoryUpdates AnnotatedFormula::history() const {
  HistoryUpdates all;
  for (const auto& shared_history : histories)
    all = {all.start + shared_history->start, all.advance + shared_history->advance};
  return all;
}

bool AnnotatedFormula::is_trivial(const ir::ExprPool& pool) const {
  return formula->kind == FormulaKind::Atom && pool.constant_value(formula->condition) == 1;
}

AnnotatedFormula all_of(ir::ExprPool& pool, std::span<const AnnotatedFormula> parts) {
  std::vector<Formula> bodies;
  std::vector<Formula> others;
  for (const AnnotatedFormula& part : parts) {
    for (const Formula& conjunct : conjuncts_of(part.formula)) {
      const std::optional<Formula> body = body_of_always(pool, conjunct);
      (body ? bodies : others).push_back(body.value_or(conjunct));
    }
  }
  if (!bodies.empty()) others.push_back(always(pool, joined(pool, bodies, FormulaKind::And)));
  return AnnotatedFormula::from_parts(joined(pool, others, FormulaKind::And),
                                      joined_text(parts, " && ", "true"), parts);
}

AnnotatedFormula any_of(ir::ExprPool& pool, std::span<const AnnotatedFormula> parts) {
  std::vector<Formula> formulas;
  for (const AnnotatedFormula& part : parts) formulas.push_back(part.formula);
  return AnnotatedFormula::from_parts(joined(pool, formulas, FormulaKind::Or),
                                      joined_text(parts, " || ", "false"), parts);
}

std::vector<Formula> conjuncts_of(const Formula& formula) {
  if (formula->kind != FormulaKind::And) return {formula};
  std::vector<Formula> conjuncts = conjuncts_of(formula->operands[0]);
  std::ranges::copy(conjuncts_of(formula->operands[1]), std::back_inserter(conjuncts));
  return conjuncts;
}

std::optional<Formula> body_of_always(const ir::ExprPool& pool, const Formula& formula) {
  if (formula->kind != FormulaKind::Not || formula->operands[0]->kind != FormulaKind::Until)
    return std::nullopt;
  const Formula& until = formula->operands[0];
  const Formula& stay = until->operands[0];
  const Formula& goal = until->operands[1];
  const bool is_eventually = stay->kind == FormulaKind::Atom && pool.constant_value(stay->condition) == 1;
  if (!is_eventually || until->window.earliest > 0 || until->window.latest != ir::infinity)
    return std::nullopt;
  return goal->kind == FormulaKind::Not ? goal->operands[0] : !goal;
}

AnnotatedFormula invariant_part(ir::ExprPool& pool, const AnnotatedFormula& annotated) {
  return {propositional_part(pool, annotated.formula, false), "invariants of (" + annotated.text + ")",
          annotated.span, annotated.histories};
}

AnnotatedFormula initial_part(ir::ExprPool& pool, const AnnotatedFormula& annotated) {
  return {propositional_part(pool, annotated.formula, true), "start of (" + annotated.text + ")",
          annotated.span, annotated.histories};
}

}  // namespace assay::logic
