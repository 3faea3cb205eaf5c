#pragma once

#include "kernel/methods/rig.h"
#include "kernel/methods/setup.h"
#include "kernel/methods/weighted.h"

/// Fixed-effort importance splitting (Garvels). A run is paused when its importance first reaches the
/// threshold of its level, and the runs of the next level continue from such states. The product of the
/// fractions of runs that pass each level is an unbiased estimate for any importance function.
namespace assay::methods {

/// Returns nullopt if the tuning's kind of importance function does not apply to the query.
std::optional<RareProgram> make_splitting_program(const Brief& brief, const Tuning& tuning);

/// Places each threshold so that about a fifth of the runs pass it. Returns no levels if the runs make no
/// progress at some level within `work_per_level`.
std::vector<Level> find_levels(Rig& rig, ir::VarId knob, bool is_complement, double work_per_level);

/// Runs all levels once, which gives one sample. The simulator must run a splitting program, and `threshold`
/// is that program's parameter.
Weighted replicate(Rig& rig, ir::VarId bar, const Tuning& tuning, std::uint64_t number, Phase phase);

}  // namespace assay::methods
