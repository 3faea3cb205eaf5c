#pragma once

#include "kernel/statespace/ltl/backward_propagation.h"

namespace assay::statespace {

enum class NodeOrder : bool { FromStart, FromEnd };

/// Collective. Colours each node by the first node that it can reach, as in Orzan's colouring algorithm. No
/// cycle has two colours. Breadth-first order tends to follow the order of the strongly connected components,
/// or else its reverse. So one of the two orders gives most components a colour of their own.
void colour_by_first_reachable(BackwardPropagation& subgraph, NodeOrder order);

}  // namespace assay::statespace
