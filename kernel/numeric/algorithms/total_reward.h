#pragma once

#include "kernel/numeric/algorithms/sparse_matrix.h"

namespace assay::numeric {

/// The value of a run that never reaches a terminal state.
enum class Divergence : std::uint8_t {
  KeepsRewards,  ///< It has the rewards that it collects, and nothing else.
  IsInfinite,
};

/// What is optimised over the choices of the model.
struct Objective {
  bool is_maximum = false;  ///< It does not matter without choices.
  Divergence divergence = Divergence::KeepsRewards;
  bool is_probability = false;  ///< There are no rewards, and no terminal value exceeds 1.
};

/// Asks in each state for the optimal expectation of the rewards that a run collects until it reaches a
/// terminal state, plus that state's value. Every unbounded query reduces to this. For example, the
/// probability of reaching a goal has no rewards, and gives the goal the value 1.
struct TotalRewardProblem {
  const SparseMatrix& matrix;
  const Membership& is_terminal;    ///< It includes all states without rows.
  std::span<const double> rewards;  ///< Indexed by row, or empty for none. They are finite and not negative.
  Objective objective;

  double reward(RowId row) const { return rewards.empty() ? 0 : rewards[row]; }
};

/// `values` holds the values of the terminal states, and receives those of the others. A terminal value is
/// finite or exactly infinite.
///
/// If the terminal values are points, the graph alone decides which values are 0, 1 or infinite. An upper
/// bound is then 0 only for the value 0, and the lower bound of a probability is 1 only for the value 1.
void solve(const TotalRewardProblem& problem, std::span<Bounds> values, Budget& budget);

}  // namespace assay::numeric
