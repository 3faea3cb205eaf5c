#pragma once

#include "kernel/numeric/algorithms/sparse_matrix.h"

namespace assay::numeric {

/// A Markov model together with the time that its steps take, for questions about a time or the long run. In
/// discrete time, each step takes one unit. In continuous time, a state is either timed, with one row and an
/// exponential delay, or immediate, with any number of rows and no delay.
struct TimedModel {
  const SparseMatrix& matrix;
  std::span<const double>
      exit_rates;                  ///< Empty in discrete time. The rate of an immediate state is infinite.
  const Membership& is_absorbing;  ///< Time passes in these states, but their rows are not taken.
  /// The expected reward of each row, including that of the stay in its state. It is empty for none.
  std::span<const double> rewards;
  bool is_maximum = false;
  bool is_probability = false;
  bool has_fixed_delays = false;  ///< Time is discrete, and the rates only say which states are immediate.

  bool is_continuous() const { return !exit_rates.empty() && !has_fixed_delays; }
  bool is_immediate(StateId state) const {
    return !exit_rates.empty() && exit_rates[state] == infinity && is_absorbing[state] == 0;
  }
  /// The expected time of a stay in the state.
  double duration(StateId state) const { return is_continuous() ? 1 / exit_rates[state] : 1; }
  double reward(RowId row) const { return rewards.empty() ? 0 : rewards[row]; }
  bool has_immediate_states() const;
  /// Returns the states in which time passes.
  Membership timed_states(Budget& budget) const;
};

/// A TimedModel that owns its data, and is a part or a quotient of another.
class TimedSubmodel {
 public:
  /// Keeps `states` in that order, and those of their rows for which `has_row` holds. `image_of` maps each
  /// target of those rows to a position in `states`.
  TimedSubmodel(const TimedModel& whole, std::span<const StateId> states, std::span<const StateId> image_of,
                const std::function<bool(RowId)>& has_row, Budget& budget);

  TimedModel model() const {
    return {matrix_, exit_rates_, is_absorbing_, rewards_, is_maximum_, is_probability_};
  }

 private:
  SparseMatrix matrix_;
  Vector<double> exit_rates_, rewards_;
  Membership is_absorbing_;
  bool is_maximum_, is_probability_;
};

/// Takes a reduced model, the payoff of each of its states if there are any, and the state that stands for
/// the focus. Returns a value for each state. transient.h defines payoff and focus.
using ReducedSolver = std::function<Vector<Bounds>(const TimedModel&, std::span<const Bounds>, StateId)>;

/// Calls `solve` on a smaller model with the same values, and returns a value for each original state.
/// Absorbing states with equal payoffs are merged. Immediate states are left out if their choices do not
/// matter, because all lead at once to the same state. Models of fault trees consist mostly of those, which
/// only interleave independent signals.
///
/// `payoffs` is indexed by state, or empty. `focus` is any state, or `no_state`. Throws Unsupported if a
/// scheduler can stop time.
Vector<Bounds> solve_reduced(const TimedModel& model, std::span<const Bounds> payoffs, StateId focus,
                             const ReducedSolver& solve, Budget& budget);

}  // namespace assay::numeric
