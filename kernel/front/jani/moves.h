#pragma once

#include <set>

#include "kernel/front/jani/network.h"

namespace assay::jani {

/// Adds the edges of the network as moves. Transient variables with those names get carriers. With
/// `has_choices`, edges without a rate are free. Throws InputError.
void lower_moves(const Node& root, const std::deque<Instance>& instances, bool has_choices,
                 const std::set<std::string_view>& watched, Expressions& expressions);

}  // namespace assay::jani
