#pragma once

#include "kernel/frontends/parsed_model.h"

/// The entry point of the PRISM frontend.
namespace assay::prism {

/// Parses a DTMC, CTMC or MDP in the PRISM language, and its chosen properties. Throws InputError.
std::unique_ptr<frontends::ParsedModel> load_model(const frontends::Input& input);

}  // namespace assay::prism
