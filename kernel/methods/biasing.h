#pragma once

#include "kernel/methods/rig.h"
#include "kernel/methods/setup.h"
#include "kernel/methods/weighted.h"

/// Importance sampling by failure biasing. With some share, each choice goes evenly to those of its outcomes
/// that are unlikely. No one share suits every way to a rare event, so each run draws one of eight, and is
/// weighed against their mixture. One of them is 0, so no weight exceeds eight (Hesterberg's defensive
/// sampling).
namespace assay::methods {

inline constexpr std::uint32_t share_count = 8;

/// The monitor's value is the run's weight. Nothing if the model has no unlikely choice.
std::optional<RareProgram> make_biased_program(const Brief& brief, const Tuning& tuning);

/// The start refers to `setting`.
sim::Start biased_start(ir::VarId knob, const Tuning& tuning, std::uint64_t seed, std::uint64_t run,
                        Phase phase, sim::Setting& setting);

Weighted weigh(const sim::Outcome& outcome, bool is_complement);

}  // namespace assay::methods
