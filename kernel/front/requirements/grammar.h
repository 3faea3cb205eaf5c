#pragma once

#include "kernel/syntax/grammar.h"

namespace assay::requirements {

/// A temporal operator takes all that binds at least as tightly as this.
inline constexpr int equality_power = 6;

const syntax::Grammar& grammar();

}  // namespace assay::requirements
