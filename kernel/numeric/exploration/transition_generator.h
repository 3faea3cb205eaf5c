#pragma once

#include "kernel/numeric/exploration/command_plan.h"

namespace assay::numeric {

/// The transitions of a batch of states. Those of one state are in a fixed order, but mixed with the others'.
struct TransitionBatch {
  struct Transition {
    double
        weight;  ///< A probability or a rate. In a choice that is left to chance, they need not add up to 1.
    std::uint32_t choice;  ///< Transitions of one state with the same number belong to the same row.
    std::uint32_t lane;
  };

  std::vector<Transition> transitions;
  std::vector<PackedWord> targets;  ///< For each transition, the words of CommandPlans::transition_layout.
  std::vector<double> rewards;      ///< For each transition, its action's reward in each structure.
  Lanes immediate = 0;              ///< The states in which no time passes.
  std::size_t most_factors = 1;

  void clear() {
    transitions.clear();
    targets.clear();
    rewards.clear();
    immediate = 0;
  }
};

/// Adds the items' rewards to `sums`, which is indexed by lane. An invalid reward makes the sum NaN.
void add_rewards(BatchEvaluator& evaluator, std::span<const logic::RewardItem> items, Lanes lanes,
                 double* sums);

/// Enumerates the transitions of guarded commands. It walks the tree of moves once for a whole batch of
/// states, with the set of lanes in which the commands chosen so far are enabled.
///
/// A move is a command, a choice among moves, or a synchronisation of moves (see ir::GuardedCommands). A lane
/// is the position of a state in its batch (see batch_evaluator.h).
class TransitionGenerator {
 public:
  TransitionGenerator(const ir::GuardedCommands& commands, const CommandPlans& plans,
                      BatchEvaluator& evaluator);

  /// The evaluator must hold the same states. Throws LaneFailure.
  void generate(std::span<const PackedWord* const> states, Lanes lanes, TransitionBatch& out);

 private:
  using Weights = std::array<double, batch_size>;
  /// The transitions so far in each lane, after the branches of some of the chosen commands.
  struct PartialTransitions {
    Weights weights;
    std::vector<PackedWord> words;
  };

  Lanes find_enabled(ir::MoveId move, Lanes lanes);
  void choose_commands(Lanes lanes);
  void choose_branches(std::size_t depth, Lanes lanes);
  void take_branch(const BranchPlan& branch, std::size_t depth, Lanes lanes);
  void apply(const BranchPlan& branch, Lanes lanes, PackedWord* words);
  void emit(const PartialTransitions& complete, Lanes lanes);

  const ir::GuardedCommands& commands_;
  const CommandPlans& plans_;
  BatchEvaluator& evaluator_;
  std::size_t word_count_;
  TransitionBatch* out_ = nullptr;
  std::vector<Lanes> enabled_;               // Indexed by move.
  std::vector<ir::MoveId> pending_;          // The moves that must still contribute a command.
  std::vector<const CommandPlan*> chosen_;   // The commands that synchronise in the current combination.
  std::vector<PartialTransitions> partial_;  // Indexed by the number of commands that have taken a branch.
  std::vector<Weights> action_rewards_;      // Indexed by structure.
  std::uint32_t choice_ = 0;
  bool is_nondeterministic_ = false;
};

}  // namespace assay::numeric
