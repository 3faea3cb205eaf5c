#pragma once

#include "kernel/numeric/algorithms/sparse_matrix.h"

namespace assay::numeric {

/// Returns for each state the optimal expected payoff of the terminal state that a run reaches at a total
/// cost of at most `max_cost`. Each row has a cost. `payoffs` is indexed by state, and is 0 in the states
/// that are not terminal.
///
/// It computes the values for one remaining budget after another (Hahn and Hartmanns, 2016), which needs no
/// product of states and costs in memory. Throws Unsupported unless the costs are small whole multiples of
/// one unit.
Vector<Bounds> payoff_within_cost(const SparseMatrix& matrix, const Membership& is_terminal,
                                  std::span<const double> costs, std::span<const Bounds> payoffs,
                                  double max_cost, bool is_maximum, Budget& budget);

}  // namespace assay::numeric
