#pragma once

#include "kernel/frontends/jani/json_tree.h"

/// Detects conflicts between the `transient-values` of different automata, which are the values that their
/// locations give to transient variables. parsed_model.h explains JANI's terms.
namespace assay::jani {

/// A transient variable is undefined in a state where the locations of two automata give it different values.
/// Reachability is not known here, so this throws InputError unless those locations all give the same
/// literal.
void check_transient_values(const JsonNode& root);

}  // namespace assay::jani
