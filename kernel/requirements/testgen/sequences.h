#pragma once

#include "kernel/requirements/testgen/goals.h"

/// Generates test sequences, which are runs from the initial state, by guided search, Z3 and random
/// simulation. goals.h says what they must reach, and reachability/guided_search.h describes the search.
namespace assay::testgen {

/// Returns a small set of runs that together reach the goals. `depth` is the number of steps that Z3 looks
/// ahead. The log lets an interrupted generation resume.
TestBatch make_sequences(const InstrumentedModel& instrumented, const SequencePlan& sequence_plan,
                         std::uint64_t seed, std::uint32_t depth, const smt::SolverBudget& solver_budget,
                         statespace::ReplayLog& log);

}  // namespace assay::testgen
