#pragma once

#include "kernel/frontends/jani/json_tree.h"

/// Checks the keys of every object in a JANI file against the JANI schema.
namespace assay::jani {

/// Throws InputError for each key that JANI does not allow in its object. The frontend looks up only the keys
/// that it knows, so it would otherwise silently ignore a misspelt bound or another tool's extension.
void check_keys(const JsonNode& root);

}  // namespace assay::jani
