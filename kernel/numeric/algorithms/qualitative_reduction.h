#pragma once

#include "kernel/numeric/algorithms/total_reward.h"

namespace assay::numeric {

/// A TotalRewardProblem that owns its data.
struct Subproblem {
  SparseMatrix matrix;
  Membership is_terminal;
  Vector<double> rewards;
  Vector<Bounds> values;
  Objective objective;

  Subproblem(const TotalRewardProblem& parent, Budget& budget)
      : matrix(budget, parent.matrix.rounding_error()),
        is_terminal(budget.vector<std::uint8_t>()),
        rewards(budget.vector<double>()),
        values(budget.vector<Bounds>()),
        objective(parent.objective) {}

  TotalRewardProblem problem() const { return {matrix, is_terminal, rewards, objective}; }
};

/// A simplified problem, and the way back from its values to those of the original one.
struct ReducedProblem {
  Subproblem reduced;
  Vector<StateId> image_of;  ///< For each original state, the state that stands for it.
};

/// Takes a problem whose terminal states have no rows and whose other states are strongly connected. Returns
/// an equivalent one whose Bellman equations have exactly one solution, which is finite. The states with
/// value 0, 1 or infinity become terminal, and each end component without rewards is collapsed to one state.
/// Without that, upper bounds would not converge.
ReducedProblem reduce_qualitatively(Subproblem component, Budget& budget);

}  // namespace assay::numeric
