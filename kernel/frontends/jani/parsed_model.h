#pragma once

#include "kernel/frontends/parsed_model.h"

/// The entry points of the JANI frontend. JANI (jani-spec.org) is a JSON format for Markov models, which is
/// mostly written by other tools. This folder uses its terms:
///   - A model is a network of automata. The `system` lists those that run in parallel.
///   - An automaton has locations, which are its control states, and edges between them.
///   - An edge has a guard, and may have an action and a rate. It leads to one of its destinations, each of
///     which has a probability, a location and assignments.
///   - Assignments have an index. Those with a lower index come first, and equal ones are simultaneous.
///   - A synchronisation vector names an action for each automaton that takes part in a joint step.
///   - A transient variable is not part of the state. It has its initial value, except where a location or
///     the current transition gives it another. Models use these for rewards and labels.
namespace assay::jani {

/// Parses a DTMC, CTMC, MDP or Markov automaton, and its chosen properties. Throws InputError.
std::unique_ptr<frontends::ParsedModel> load_model(const frontends::Input& input);

/// Throws InputError if the model has a key that `load_model` would ignore, or conflicting transient values.
/// This is separate from `load_model` so that a result file can be opened even if its model fails the check.
void check_keys(const Source& model);
/// Returns warnings about the parts of the model that have no effect. Throws InputError.
std::vector<Diagnostic> find_warnings(const Source& model);

}  // namespace assay::jani
