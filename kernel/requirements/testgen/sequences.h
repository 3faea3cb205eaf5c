#pragma once

#include "kernel/requirements/testgen/goals.h"

/// Generates test sequences from the initial state, by guided search, Z3 and random simulation.
namespace assay::testgen {

/// Returns a small set of runs that together reach the goals. `depth` is the number of steps that Z3 looks
/// ahead.
TestBatch make_sequences(const InstrumentedModel& instrumented, const SequencePlan& sequence_plan,
                         std::uint64_t seed, std::uint32_t depth, const smt::SolverBudget& solver_budget,
                         statespace::ReplayLog& log);

}  // namespace assay::testgen
