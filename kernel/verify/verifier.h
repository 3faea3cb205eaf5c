#pragma once

#include "kernel/verify/conjecture.h"

namespace assay::verify {

/// Throws InputError, also for an explicit search of what is plainly infinite.
std::unique_ptr<Task> make_verifier(Conjecture conjecture);

}  // namespace assay::verify
