#pragma once

#include <memory>
#include <span>
#include <string>

#include "kernel/logic/query.h"

namespace assay::logic {

/// A formula with all that it needs to be asked or assumed. Over one model, equal texts mean the same.
struct Clause {
  Formula formula;
  std::string text;
  Span span;
  std::vector<std::shared_ptr<const History>> pasts;  ///< Shared, so that each is kept only once.

  /// The query must be about a formula.
  static Clause of(const Query& query, std::string text, Span span);
  /// One that is made from the parts.
  static Clause from(Formula formula, std::string text, std::span<const Clause> parts);

  Clause negation() const { return {!formula, "!(" + text + ")", span, pasts}; }
  History history() const;
  bool is_trivial(const ir::ExprPool& pool) const;
};

/// `G a` and `G b` become `G (a && b)`, which one pass over the states decides.
Clause all_of(ir::ExprPool& pool, std::span<const Clause> parts);
Clause any_of(ir::ExprPool& pool, std::span<const Clause> parts);

std::vector<Formula> conjuncts_of(const Formula& formula);
/// The x of `G x`.
std::optional<Formula> body_of_always(const ir::ExprPool& pool, const Formula& formula);
/// The conjunction of each p of a conjunct `G p`, where p is not temporal.
Clause invariant_part(ir::ExprPool& pool, const Clause& clause);
/// That, and the conjuncts that are not temporal: what it plainly says of state 0.
Clause initial_part(ir::ExprPool& pool, const Clause& clause);

}  // namespace assay::logic
