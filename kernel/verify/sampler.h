#pragma once

#include "kernel/verify/conjecture.h"

namespace assay::verify {

/// Of the runs of a part, counts those that meet the hypothesis and the pins, and those of them that have the
/// property. A run that may or may not meet them counts as undecided. Throws InputError.
std::unique_ptr<Task> make_sampler(Conjecture conjecture, logic::Horizon horizon, std::uint64_t seed);

}  // namespace assay::verify
