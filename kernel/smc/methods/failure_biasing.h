#pragma once

#include "kernel/smc/methods/batch_simulator.h"
#include "kernel/smc/methods/query_context.h"
#include "kernel/smc/methods/weighted_sample.h"

/// Importance sampling by balanced failure biasing. The model is rewritten so that its unlikely outcomes
/// happen more often, and each run gets a weight (its likelihood ratio) that keeps the estimate unbiased.
/// With a probability called the bias, each choice is made uniformly among its unlikely outcomes. No single
/// bias suits every path to a rare event, so each run draws one of eight biases and is weighted against their
/// mixture. One bias is 0, so no weight exceeds 8 (Hesterberg's defensive importance sampling).
namespace assay::methods {

inline constexpr std::uint32_t mixture_size = 8;

/// Returns a program whose monitor value is the run's weight, or nullopt if the model has no unlikely choice.
std::optional<RareEventProgram> make_biased_program(const QueryContext& context, const Tuning& tuning);

/// Draws the run's bias and stores it in `setting`. The result points to `setting`, which must outlive it.
simulation::RunStart biased_start(ir::VarId bias_parameter, const Tuning& tuning, std::uint64_t seed,
                                  std::uint64_t run, StreamPhase phase, simulation::VariableValue& setting);

WeightedSample weighted_sample(const simulation::RunOutcome& outcome, bool is_complement);

}  // namespace assay::methods
