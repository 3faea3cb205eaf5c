#pragma once

#include "kernel/methods/rig.h"
#include "kernel/methods/setup.h"
#include "kernel/methods/weighted.h"

/// Splitting with fixed effort (Garvels). A run is paused where its importance first reaches a bar, and the
/// runs of the next level go on from such states. The product of the shares that pass is unbiased for any
/// importance.
namespace assay::methods {

/// Nothing if the tuning's kind of importance has no hold on the question.
std::optional<RareProgram> make_splitting_program(const Brief& brief, const Tuning& tuning);

/// Sets each bar so that about a fifth pass it. None if runs of so much work get no further at some level.
std::vector<Level> find_levels(Rig& rig, ir::VarId knob, bool is_complement, double work_per_level);

/// The rig is that of a splitting program with this bar.
Weighted replicate(Rig& rig, ir::VarId bar, const Tuning& tuning, std::uint64_t number, Phase phase);

}  // namespace assay::methods
