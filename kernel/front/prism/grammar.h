#pragma once

#include "kernel/syntax/grammar.h"

namespace assay::prism {

const syntax::Grammar& grammar();

/// The power of `+` and `-`: the loosest operators that a time bound may hold.
inline constexpr int additive_power = 8;

}  // namespace assay::prism
