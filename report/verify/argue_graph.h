#pragma once

#include "kernel/verify/argument/assessment.h"

/// Draws an argument as a graph, for `assay argue --dot`.
namespace assay::report {

/// Returns the graph in Graphviz's DOT language, with the root on the left.
std::string argument_to_dot(const argument::ProofPlan& plan, const argument::Assessment& assessment);

}  // namespace assay::report
