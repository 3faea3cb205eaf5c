#pragma once

#include "kernel/frontends/jani/json_tree.h"
#include "kernel/support/diagnostic.h"

/// Finds the parts of a JANI model that cannot affect any run. parsed_model.h explains JANI's terms.
namespace assay::jani {

/// Returns warnings about edges that no synchronisation vector lets fire, and about automata that are not in
/// the system. Throws InputError.
std::vector<Diagnostic> find_dead_code(const JsonNode& root);

}  // namespace assay::jani
