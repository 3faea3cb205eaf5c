#pragma once

#include "kernel/support/syntax/grammar.h"

namespace assay::tesl {

/// The tokens of TESL, for the shared lexer of kernel/support/syntax. A word may contain `-` and `'`, and a
/// sign belongs to its number. Every number is a Real, even a malformed one, which the parser rejects.
const syntax::Grammar& grammar();

}  // namespace assay::tesl
