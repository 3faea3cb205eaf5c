#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kernel/front/requirements/ast.h"
#include "kernel/front/triggers.h"

namespace assay::requirements {

inline constexpr front::Connectives connectives{"->", "&&", "||"};

/// A formula over the parts of a sentence, which it points into.
struct Phrase {
  enum class Kind : std::uint8_t { Condition, Active, TimeHasCome, Not, And, Or, Implies, X, F, G, U, W };

  Kind kind;
  std::vector<Phrase> operands;
  const ast::Expression* written = nullptr;  ///< A condition, a mode or a time; of an operator, its bound.
  bool ends_a_tick_early = false;            ///< Of a bound.
  const ast::Expression* deadline =
      nullptr;  ///< Of an operator without a bound, if the sentence implies one.

  /// In the language of formulas.
  std::string spell() const;
};

/// What a sentence means. What is checked and what `assay explain` shows are both made from this.
struct Meaning {
  Phrase formula;
  std::optional<Phrase> trigger;  ///< The condition that puts it to the test, inside its scope.
  std::optional<Phrase> opens;    ///< Without one, its scope begins with the run.
  std::optional<Phrase> closes;
};

/// Throws InputError.
Meaning meaning_of(const ast::Sentence& sentence);

}  // namespace assay::requirements
