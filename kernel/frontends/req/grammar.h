#pragma once

#include "kernel/support/syntax/grammar.h"

/// The symbols, keywords and operator precedences of the .req language.
namespace assay::req {

/// The operand of a temporal operator extends over all operators that bind at least as tightly as this.
inline constexpr int equality_precedence = 6;

const syntax::Grammar& grammar();

}  // namespace assay::req
