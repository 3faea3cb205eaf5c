#pragma once

#include "kernel/front/jani/json_tree.h"

namespace assay::jani {

/// A variable has no meaning in a state in which the locations of two automata give it different values.
/// Whether a run comes to one is not known here, so this throws InputError unless all give the same literal.
void check_transient_values(const Node& root);

}  // namespace assay::jani
