#pragma once

#include "kernel/jobs/check_subject.h"

namespace assay::jobs {

/// Makes run 0 at the question's point twice, the second time with half the step of integration, and
/// returns a warning if the two differ. It proves nothing when they agree.
std::optional<Diagnostic> try_half_step(const CheckSubject& subject, std::size_t question,
                                        std::uint64_t seed);

}  // namespace assay::jobs
