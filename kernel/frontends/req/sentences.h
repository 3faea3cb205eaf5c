#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kernel/frontends/req/ast.h"
#include "kernel/frontends/triggers.h"

/// Translates requirement sentences to temporal logic. A sentence has a scope and a pattern, in the style of
/// the specification patterns of Dwyer, Avrunin and Corbett. The *scope* says which parts of a run it is
/// about, and the *pattern* says what must hold there. For example, `in Run, whenever a then b within 1 s`
/// becomes `G (active(Run) -> (a -> F<=1 s b))`. Its *trigger* is a. See docs/reference/properties.md.
namespace assay::req {

inline constexpr frontends::Connectives connectives{"->", "&&", "||"};

/// A temporal formula whose atoms and bounds point into the syntax tree of a sentence.
struct SentenceFormula {
  enum class Kind : std::uint8_t { Condition, Active, TimeReached, Not, And, Or, Implies, X, F, G, U, W };

  Kind kind;
  std::vector<SentenceFormula> operands;
  const ast::Expression* expression =
      nullptr;                   ///< An atom's condition, mode or time, or an operator's bound.
  bool is_strict_bound = false;  ///< The bound is `<`, and not `<=`.
  /// For an operator without a bound: a deadline that the sentence implies for it.
  const ast::Expression* deadline = nullptr;

  /// Returns the formula in the syntax of .req formulas.
  std::string to_string() const;
};

/// The translation of a sentence. The checked query and the output of `assay explain` are both made from it.
struct SentenceSemantics {
  SentenceFormula formula;
  std::optional<SentenceFormula>
      trigger;  ///< Unless this holds within the scope, the sentence holds vacuously.
  std::optional<SentenceFormula> scope_start;  ///< If empty, the scope starts with the run.
  std::optional<SentenceFormula> scope_end;
};

/// Throws InputError.
SentenceSemantics translate_sentence(const ast::Sentence& sentence);

}  // namespace assay::req
