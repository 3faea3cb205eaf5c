#pragma once

#include "kernel/smc/methods/batch_simulator.h"
#include "kernel/smc/methods/query_context.h"
#include "kernel/smc/methods/weighted_sample.h"

/// Fixed-effort importance splitting (Garvels), which estimates the probability of a rare event. The
/// *importance* of a state says how close it is to the event, and a rising sequence of thresholds divides the
/// way there into *levels*. A run is paused when its importance first reaches the threshold of its level, and
/// the runs of the next level continue from such states. The product of the fractions of runs that pass each
/// level is an unbiased estimate for any importance function.
namespace assay::methods {

/// Returns nullopt if the kind of importance function in `tuning` does not apply to the query.
std::optional<RareEventProgram> make_splitting_program(const QueryContext& context, const Tuning& tuning);

/// Places each threshold so that about a fifth of the runs pass it. Returns no levels if the runs make no
/// progress at some level within `work_per_level`.
std::vector<SplittingLevel> find_levels(BatchSimulator& simulator, ir::VarId threshold_parameter,
                                        bool is_complement, double work_per_level);

/// Runs all levels once, which gives one sample. The simulator must run a splitting program, and `threshold`
/// is that program's parameter.
WeightedSample run_replication(BatchSimulator& simulator, ir::VarId threshold, const Tuning& tuning,
                               std::uint64_t number, StreamPhase phase);

}  // namespace assay::methods
