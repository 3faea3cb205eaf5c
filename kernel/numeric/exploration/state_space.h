#pragma once

#include "kernel/numeric/algorithms/sparse_matrix.h"
#include "kernel/numeric/exploration/known_states.h"
#include "kernel/numeric/exploration/state_expander.h"

namespace assay::numeric {

/// The part of a model that has been explored so far, as a sparse matrix. States are numbered in the order in
/// which they are found, whatever the number of threads. Only expanded states have rows.
///
/// After std::bad_alloc or Unsupported, it must not be used again.
class StateSpace {
 public:
  /// `known` must outlive it.
  StateSpace(const ExplorationPlan& plan, const Semantics& semantics, Budget& budget,
             const KnownStates* known = nullptr);

  /// Returns the state's number, whether it is new or not.
  StateId add(ir::StateView state);
  /// The states must be distinct and unexpanded.
  void expand(std::span<const StateId> states);
  /// Expands the oldest unexpanded states, a few thousand at most.
  void expand_breadth_first();

  /// How many states are best expanded at once. It depends only on the model and on the states so far.
  std::size_t states_per_round() const;

  StateId size() const { return known_ != nullptr ? known_count_ : storage_.size(); }
  StateId unexpanded_count() const { return size() - visited_count_; }
  bool is_complete() const { return unexpanded_count() == 0; }
  StateStatus status(StateId state) const { return statuses_[state]; }
  const SparseMatrix& matrix() const { return matrix_; }
  /// Indexed by state. It is empty in discrete time.
  std::span<const double> exit_rates() const { return exit_rates_; }
  /// Indexed by row. See Expansions::rewards.
  std::span<const double> rewards(std::size_t structure) const { return rewards_[structure]; }

  /// See Expansions::has_uneven_rewards.
  bool has_uneven_rewards() const { return has_uneven_rewards_; }
  /// Whether all states so far are those of the KnownStates.
  bool follows_known_states() const { return known_ != nullptr; }
  KnownStates to_known_states() const;

  /// Sets the stored variables of `values` to those of the state.
  void load(StateId state, ir::State& values) const { semantics_.layout().unpack(key(state).data(), values); }
  /// Evaluates an expression in the states from `first` on. Several threads call `visit` with the first state
  /// of a batch and the values in that batch. A value is NaN where the expression is undefined.
  void evaluate(ir::ExprId expression, StateId first,
                const std::function<void(StateId, std::span<const double>)>& visit);

  /// Returns a diagnostic with the values of the state's variables as a note.
  Diagnostic in_state(Diagnostic diagnostic, StateId state) const;
  /// Explains the first state that has failed, if any has.
  std::optional<Diagnostic> first_failure() const;

 private:
  /// The states that one thread expands at a time.
  struct Block {
    Expansions expansions;
    std::vector<StateId> targets;  // It is `no_state` for a successor that was new.
    std::vector<PackedWord> new_successors;
    bool is_as_known = false;
  };

  void expand_block(std::span<const StateId> states, Block& block, unsigned thread);
  void look_up_successors(Block& block) const;
  bool take_known_successors(std::span<const StateId> states, Block& block) const;
  bool accept_known_successors(std::span<const Block> blocks);
  void leave_known_states();
  void append_block(std::span<const StateId> states, Block& block);
  void grow();
  statespace::PackedWords key(StateId state) const {
    return known_ != nullptr ? known_->key(state) : storage_.key(state);
  }

  const ExplorationPlan& plan_;
  const Semantics& semantics_;
  Budget& budget_;
  std::size_t key_size_;
  const KnownStates*
      known_;  // While this is set, the states are its first `known_count_`, and `storage_` is empty.
  StateId known_count_ = 0;
  statespace::StateStorage storage_;
  SparseMatrix matrix_;
  Vector<StateStatus> statuses_;
  Vector<double> exit_rates_;
  std::vector<Vector<double>> rewards_;
  StateId visited_count_ = 0, oldest_unexpanded_ = 0, first_failed_ = no_state;
  std::size_t longest_row_ = 1, most_factors_ = 1;
  bool has_uneven_rewards_ = false;
  std::size_t blocks_per_round_ = 1;
  std::vector<Block> blocks_;
  std::vector<std::unique_ptr<StateExpander>> expanders_;    // Indexed by thread.
  std::vector<std::unique_ptr<BatchEvaluator>> evaluators_;  // Indexed by thread.
};

}  // namespace assay::numeric
