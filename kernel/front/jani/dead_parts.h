#pragma once

#include "kernel/base/diagnostic.h"
#include "kernel/front/jani/json_tree.h"

namespace assay::jani {

/// Warnings of what is written but has no effect on any run: edges that no vector lets fire, and automata
/// that are not in the system. Throws InputError.
std::vector<Diagnostic> find_dead_parts(const Node& root);

}  // namespace assay::jani
