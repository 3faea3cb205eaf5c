#pragma once

#include "kernel/methods/rig.h"
#include "kernel/methods/setup.h"
#include "kernel/methods/weighted.h"

/// Importance sampling by balanced failure biasing. With a probability called the bias, each choice is made
/// uniformly among its unlikely outcomes. No single bias suits every path to a rare event, so each run draws
/// one of eight biases and is weighted against their mixture. One bias is 0, so no weight exceeds 8
/// (Hesterberg's defensive importance sampling).
namespace assay::methods {

inline constexpr std::uint32_t share_count = 8;

/// Returns a program whose monitor value is the run's weight, or nullopt if the model has no unlikely choice.
std::optional<RareProgram> make_biased_program(const Brief& brief, const Tuning& tuning);

/// Draws the run's bias and stores it in `setting`. The result points to `setting`, which must outlive it.
sim::Start biased_start(ir::VarId knob, const Tuning& tuning, std::uint64_t seed, std::uint64_t run,
                        Phase phase, sim::Setting& setting);

Weighted weigh(const sim::Outcome& outcome, bool is_complement);

}  // namespace assay::methods
