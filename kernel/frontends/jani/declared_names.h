#pragma once

#include "kernel/frontends/instrumented_model.h"
#include "kernel/frontends/jani/network.h"

/// Lists the names that a JANI model declares, for lint's checks of unused and similar names.
namespace assay::jani {

/// Returns the constants, variables and functions. One counts as used if its name is a string anywhere in the
/// file, outside a declaration.
std::vector<frontends::InstrumentedModel::Datum> declared_names(const JsonNode& root,
                                                                const AutomataNetwork& network);

}  // namespace assay::jani
