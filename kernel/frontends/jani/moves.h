#pragma once

#include <set>

#include "kernel/frontends/instrumented_model.h"
#include "kernel/frontends/jani/network.h"

/// Lowers the edges and synchronisation vectors of a JANI network to IR moves, which are commands and
/// combinations of commands. parsed_model.h explains JANI's terms.
namespace assay::jani {

struct MoveOptions {
  bool has_nondeterminism;  ///< The edges without a rate are nondeterministic choices.
  /// For each transient variable named here, the value that a transition assigns is stored for the
  /// properties.
  const std::set<std::string_view>& observed_names;
  SamplePolicy sample_policy;
  /// If this is not null, it gets a module for each automaton of the system.
  frontends::InstrumentedModel* instrumented;
};

/// Adds the moves to the model. Throws InputError.
void lower_moves(const JsonNode& root, const std::deque<AutomatonInstance>& instances,
                 const MoveOptions& options, ExpressionLowering& expressions);

}  // namespace assay::jani
