#pragma once

#include "kernel/verify/argument/assessment.h"

namespace assay::report {

/// The argument in Graphviz's language, with the root on the left.
std::string argument_to_dot(const argument::ProofPlan& plan, const argument::Assessment& assessment);

}  // namespace assay::report
