#pragma once

#include "kernel/testgen/goals.h"

/// Generates test sequences from the initial state, by guided search, Z3 and random simulation.
namespace assay::testgen {

/// Returns a small set of runs that together reach the goals. `depth` is the number of steps that Z3 looks
/// ahead.
Batch make_sequences(const Anatomy& anatomy, const Errand& errand, std::uint64_t seed, std::uint32_t depth,
                     const smt::Patience& patience);

}  // namespace assay::testgen
