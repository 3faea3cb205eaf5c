#pragma once

#include <optional>

#include "kernel/numeric/algorithms/timed_model.h"

namespace assay::numeric {

/// Computes the optimal values one step of time earlier, from those one step later.
///
/// A model in continuous time is uniformised: each timed state gets a self-loop that raises its exit rate to
/// the common `rate()`. The steps then come at the times of a Poisson process, whatever the states are.
///
/// timed_model.h defines timed, immediate and absorbing states.
class StepOperator {
 public:
  /// The common rate is `rate_factor` times the least possible one.
  StepOperator(const TimedModel& model, double rate_factor, Budget& budget);

  double rate() const { return rate_; }
  double rounding_error() const { return matrix().rounding_error(); }
  Work work_per_step() const { return matrix().size(); }

  /// What a step adds to the value of each state: `reward_weight * reward(row) + payoff_weight *
  /// payoffs[state]`.
  struct Income {
    Bounds reward_weight{};           ///< A factor on the model's rewards.
    std::span<const Bounds> payoffs;  ///< Indexed by state, or empty for none.
    Bounds payoff_weight{};
  };
  /// Sets `earlier` in the timed and the absorbing states. Returns whether it differs from `later` there.
  bool step(std::span<const Bounds> later, std::span<Bounds> earlier, const Income& income);
  /// Sets the values of the immediate states from those of the others.
  void resolve_immediate(std::span<Bounds> values, const Bounds& reward_weight = {});

 private:
  const SparseMatrix& matrix() const { return uniformised_ ? *uniformised_ : model_.matrix; }
  void uniformise(double rate_factor);
  void order_immediate_states();
  Bounds best_row(StateId state, const Bounds* values, const Bounds& reward_weight) const;

  TimedModel model_;
  Budget& budget_;
  double rate_ = 1;
  std::optional<SparseMatrix> uniformised_;
  Vector<double> scaled_rewards_;
  std::span<const double> rewards_;  // Indexed by the rows of `matrix()`.
  Membership is_timed_;
  Vector<StateId> immediate_order_;  // Each state comes after its successors.
  bool has_immediate_cycle_ = false;
};

}  // namespace assay::numeric
