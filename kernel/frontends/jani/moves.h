#pragma once

#include <set>

#include "kernel/frontends/jani/network.h"

/// Lowers the edges and synchronisation vectors of a JANI network to IR moves.
namespace assay::jani {

/// Adds the moves to the model. For each transient variable named in `observed_names`, the value that a
/// transition assigns is stored so that properties can read it. If `has_nondeterminism` is true, the edges
/// without a rate are nondeterministic choices. Throws InputError.
void lower_moves(const JsonNode& root, const std::deque<AutomatonInstance>& instances,
                 bool has_nondeterminism, const std::set<std::string_view>& observed_names,
                 ExpressionLowering& expressions);

}  // namespace assay::jani
