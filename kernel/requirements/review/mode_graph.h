#pragma once

#include "kernel/requirements/review/adjacency_list.h"
#include "kernel/requirements/review/lint.h"

/// The graph of a model's modes, in which lint looks for unreachable modes and dead ends. Modes are the
/// states of a hierarchical state machine. A *leaf* is an innermost mode, and a *composite* mode has inner
/// modes. Each instance of a component has its own state machine.
namespace assay::review {

/// The nodes are the innermost modes of all instances, by their indices in the instrumented model. The edges
/// are the transitions that may fire.
struct ModeGraph {
  ModeGraph(const InstrumentedModel& instrumented, const std::vector<bool>& may_fire);

  std::vector<std::vector<std::size_t>> leaves;  ///< The innermost modes of each instance.
  std::vector<std::size_t> initial;              ///< The initial leaf of each instance that has modes.
  AdjacencyList next;                            ///< The successors of each leaf, indexed by mode.
  std::vector<bool> is_reachable;                ///< It covers composite modes too.
};

/// Returns the modes that contain this one, outermost first, followed by the mode itself.
std::vector<std::size_t> path_from_root(const InstrumentedModel& instrumented, std::size_t mode);
/// Returns the innermost modes of each instance.
std::vector<std::vector<std::size_t>> leaves_of(const InstrumentedModel& instrumented);

}  // namespace assay::review
