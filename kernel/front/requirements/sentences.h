#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kernel/front/requirements/ast.h"
#include "kernel/front/triggers.h"

/// Translates requirement sentences to temporal logic. A sentence has a scope and a pattern, in the style of
/// the specification patterns of Dwyer, Avrunin and Corbett.
namespace assay::requirements {

inline constexpr front::Connectives connectives{"->", "&&", "||"};

/// A temporal formula whose atoms and bounds point into the syntax tree of a sentence.
struct Phrase {
  enum class Kind : std::uint8_t { Condition, Active, TimeHasCome, Not, And, Or, Implies, X, F, G, U, W };

  Kind kind;
  std::vector<Phrase> operands;
  const ast::Expression* written = nullptr;  ///< An atom's condition, mode or time, or an operator's bound.
  bool ends_a_tick_early = false;            ///< The bound is `<`, and not `<=`.
  /// For an operator without a bound: a deadline that the sentence implies for it.
  const ast::Expression* deadline = nullptr;

  /// Returns the formula in the syntax of .req formulas.
  std::string spell() const;
};

/// The translation of a sentence. The checked query and the output of `assay explain` are both made from it.
struct Meaning {
  Phrase formula;
  std::optional<Phrase> trigger;  ///< Unless this holds within the scope, the sentence holds vacuously.
  std::optional<Phrase> opens;    ///< If empty, the scope starts with the run.
  std::optional<Phrase> closes;
};

/// Throws InputError.
Meaning meaning_of(const ast::Sentence& sentence);

}  // namespace assay::requirements
