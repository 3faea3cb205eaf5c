#pragma once

#include <memory>
#include <span>
#include <string>

#include "kernel/logic/query.h"

/// Formulas that are used as goals and assumptions in verification, and the ways to combine and split them.
namespace assay::logic {

/// A formula with its text, its source position, and the code that maintains the past values that it reads.
/// Over the same model, formulas with equal texts are equivalent.
struct AnnotatedFormula {
  Formula formula;
  std::string text;
  Span span;
  std::vector<std::shared_ptr<const HistoryUpdates>>
      histories;  ///< Shared, so that duplicates can be recognised.

  /// The subject of the query must be a Formula.
  static AnnotatedFormula from_query(const Query& query, std::string text, Span span);
  /// For a formula that is built from `parts`. It inherits their histories and the first of their spans.
  static AnnotatedFormula from_parts(Formula formula, std::string text,
                                     std::span<const AnnotatedFormula> parts);

  AnnotatedFormula negation() const { return {!formula, "!(" + text + ")", span, histories}; }
  HistoryUpdates history() const;
  bool is_trivial(const ir::ExprPool& pool) const;
};

/// Returns the conjunction. `G a` and `G b` become `G (a && b)`, which one pass over the states can decide.
AnnotatedFormula all_of(ir::ExprPool& pool, std::span<const AnnotatedFormula> parts);
AnnotatedFormula any_of(ir::ExprPool& pool, std::span<const AnnotatedFormula> parts);

std::vector<Formula> conjuncts_of(const Formula& formula);
/// Returns x if the formula is an unbounded `G x`.
std::optional<Formula> body_of_always(const ir::ExprPool& pool, const Formula& formula);
/// Returns the conjunction of all non-temporal p for which `G p` is a conjunct of the formula.
AnnotatedFormula invariant_part(ir::ExprPool& pool, const AnnotatedFormula& annotated);
/// Returns what the formula says directly about state 0: its invariant part and its non-temporal conjuncts.
AnnotatedFormula initial_part(ir::ExprPool& pool, const AnnotatedFormula& annotated);

}  // namespace assay::logic
