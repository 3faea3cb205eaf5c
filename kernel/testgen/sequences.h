#pragma once

#include "kernel/testgen/goals.h"

namespace assay::testgen {

/// Few runs from the initial state that meet the goals between them. `depth` is how far Z3 looks ahead.
Batch make_sequences(const Anatomy& anatomy, const Errand& errand, std::uint64_t seed, std::uint32_t depth,
                     const smt::Patience& patience);

}  // namespace assay::testgen
