#pragma once

#include "kernel/front/jani/network.h"

namespace assay::jani {

/// What a jump may do to transient variables, and how likely that is.
struct Effect {
  ir::ExprId probability;
  Changes transients;

  auto operator<=>(const Effect&) const = default;
};

/// Adds the edges of the network as moves. Jumps share an action only if they have the same effects, which
/// are returned by action. Throws InputError.
std::vector<std::vector<Effect>> lower_moves(const Node& root, const std::deque<Instance>& instances,
                                             Expressions& expressions);

}  // namespace assay::jani
