#pragma once

#include "kernel/smc/property_explanation.h"

/// The text of `assay explain`.
namespace assay::report {

/// Says what the property means, and shows its example traces as tables.
std::string describe(const smc::PropertyExplanation& explanation);

}  // namespace assay::report
