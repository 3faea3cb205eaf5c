#pragma once

#include "kernel/support/syntax/grammar.h"

/// The symbols, keywords, functions and operator precedences of the PRISM language.
namespace assay::prism {

const syntax::Grammar& grammar();
/// For splitting a file into properties, some of which may be in another tool's syntax.
const syntax::Grammar& property_grammar();

/// The precedence of `+` and `-`. A time bound may not contain an operator that binds more loosely.
inline constexpr int additive_precedence = 8;

}  // namespace assay::prism
