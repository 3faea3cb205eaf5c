#pragma once

#include <memory>
#include <span>
#include <string>

#include "kernel/logic/query.h"

/// Formulas that are used as goals and assumptions in verification, and the ways to combine and split them.
namespace assay::logic {

/// A formula with its text, its source position, and the code that maintains the past values that it reads.
/// Over the same model, formulas with equal texts are equivalent.
struct Clause {
  Formula formula;
  std::string text;
  Span span;
  std::vector<std::shared_ptr<const History>> pasts;  ///< Shared, so that duplicates can be recognised.

  /// The subject of the query must be a Formula.
  static Clause of(const Query& query, std::string text, Span span);
  /// For a formula that is built from `parts`. It inherits their histories and the first of their spans.
  static Clause from(Formula formula, std::string text, std::span<const Clause> parts);

  Clause negation() const { return {!formula, "!(" + text + ")", span, pasts}; }
  History history() const;
  bool is_trivial(const ir::ExprPool& pool) const;
};

/// Returns the conjunction. `G a` and `G b` become `G (a && b)`, which one pass over the states can decide.
Clause all_of(ir::ExprPool& pool, std::span<const Clause> parts);
Clause any_of(ir::ExprPool& pool, std::span<const Clause> parts);

std::vector<Formula> conjuncts_of(const Formula& formula);
/// Returns x if the formula is an unbounded `G x`.
std::optional<Formula> body_of_always(const ir::ExprPool& pool, const Formula& formula);
/// Returns the conjunction of all non-temporal p for which `G p` is a conjunct of the formula.
Clause invariant_part(ir::ExprPool& pool, const Clause& clause);
/// Returns what the formula says directly about state 0: its invariant part and its non-temporal conjuncts.
Clause initial_part(ir::ExprPool& pool, const Clause& clause);

}  // namespace assay::logic
