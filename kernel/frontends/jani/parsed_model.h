#pragma once

#include "kernel/frontends/parsed_model.h"

/// The entry points of the JANI frontend.
namespace assay::jani {

/// Parses a DTMC, CTMC, MDP or Markov automaton, and its chosen properties. Throws InputError.
std::unique_ptr<frontends::ParsedModel> load_model(const frontends::Input& input);

/// Throws InputError if the model has a key that `load_model` would ignore, or conflicting transient values.
/// This is separate from `load_model` so that a result file can be opened even if its model fails the check.
void check_keys(const Source& model);
/// Returns warnings about the parts of the model that have no effect. Throws InputError.
std::vector<Diagnostic> find_warnings(const Source& model);

}  // namespace assay::jani
