#pragma once

#include "kernel/numeric/exploration/state_expander.h"

/// Prepares the guarded commands of a Markov model, so that their updates can be applied directly to packed
/// states. A packed state holds each variable in a few bits: see statespace/state_layout.h.
namespace assay::numeric {

/// An assignment whose value depends on the state.
struct FieldAssignment {
  statespace::BitField field;
  ir::ExprId value;
  std::optional<ir::Range> checked_range;  ///< Set if the value may be outside the variable's range.
};

/// The constant assignments to the variables of one packed word, as `word = (word & kept) | set`.
struct WordPatch {
  std::size_t word;
  PackedWord kept, set;
};

/// One branch of a command: its probability or rate, which is called its weight, and its update.
struct BranchPlan {
  ir::ExprId weight;
  double constant_weight = 0;  ///< It is used if the command has constant weights.
  std::vector<WordPatch> patches;
  std::vector<FieldAssignment> assignments;
};

struct CommandPlan {
  bool has_constant_weights = false;  ///< They are valid, and branches of weight 0 are left out.
  std::vector<BranchPlan> branches;
};

/// Takes the sum of a command's probabilities, or in continuous time of its rates.
inline bool is_valid_total_weight(double sum, bool is_discrete) {
  return is_discrete ? std::abs(sum - 1) <= ir::sum_tolerance : sum > 0 && sum <= ir::max_real;
}

/// The items of a reward structure, by the event that earns them.
struct RewardPlan {
  std::vector<logic::RewardItem> in_state, on_arrival;
  std::vector<std::vector<logic::RewardItem>> by_action;
};

/// Guarded commands, prepared for updates of packed states. All threads share it.
struct CommandPlans {
  explicit CommandPlans(const ExplorationPlan& plan);

  statespace::StateLayout state_layout;
  /// A state, followed by what rewards on arrival may read of the transition that led to it: transient
  /// variables and earlier values.
  statespace::StateLayout transition_layout;
  std::vector<PackedWord> initial_transition;  ///< Those further variables have their initial values here.
  BranchPlan history;                          ///< It records the earlier values.
  std::vector<CommandPlan> commands;           ///< Indexed by move.
  std::vector<RewardPlan> rewards;
};

}  // namespace assay::numeric
