#pragma once

#include <string>

#include "kernel/front/requirements/ast.h"

namespace assay::requirements {

/// What a sentence means, as text in the language. What is checked is parsed from this text, so it is just
/// what `assay explain` shows.
struct Meaning {
  std::string formula;
  std::string trigger;  ///< The condition that puts it to the test, inside its scope. Empty if it needs none.
  std::string opens;    ///< The condition that begins its scope. Empty if that begins with the run.
  std::string closes;   ///< Empty if it never ends.
};

Meaning meaning_of(const ast::Sentence& sentence);

}  // namespace assay::requirements
