#pragma once

#include "kernel/numeric/algorithms/total_reward.h"

/// Recovers the choices that attain a computed optimum. A policy picks one row, that is, one choice, for each
/// state. It is also called a memoryless scheduler.
namespace assay::numeric {

inline constexpr RowId no_row = UINT32_MAX;

/// Takes the solution of the problem, and returns for each state a row such that, taken together, they attain
/// the lower bounds of a maximum or the upper bounds of a minimum. A terminal state gets `no_row`.
Vector<RowId> optimal_policy(const TotalRewardProblem& problem, std::span<const Bounds> values,
                             Budget& budget);

/// The side of the bounds that a policy attains.
inline double attained_bound(const Bounds& value, bool is_maximum) {
  return is_maximum ? value.lower : value.upper;
}

/// Returns bounds on what the policy attains from the state, with the attained bounds of the terminal values.
Bounds value_of_policy(const TotalRewardProblem& problem, std::span<const Bounds> values,
                       std::span<const RowId> policy, StateId state, Budget& budget);

}  // namespace assay::numeric
