#pragma once

#include "kernel/numeric/algorithms/sparse_matrix.h"

/// The algorithms on a Markov decision process (MDP) that need no arithmetic. They find the states whose
/// value is 0, 1 or infinite, and the end components. See Baier and Katoen, Principles of Model
/// Checking, 10.6.
///
/// A row is one choice of a state, and the state is its owner (see sparse_matrix.h). A scheduler picks a row
/// in each step. A policy is a scheduler that always picks the same row in the same state.
namespace assay::numeric {

/// The edges of a matrix in reverse.
class Predecessors {
 public:
  Predecessors(const SparseMatrix& matrix, Budget& budget);

  /// The rows that have the state as a target.
  std::span<const RowId> rows_into(StateId state) const {
    return {rows_.data() + starts_[state], rows_.data() + starts_[state + 1]};
  }
  StateId owner(RowId row) const { return owners_[row]; }

 private:
  Vector<std::size_t> starts_;
  Vector<RowId> rows_;
  Vector<StateId> owners_;
};

/// A set of states and rows that is closed: every target of one of its rows belongs to it. It starts as the
/// whole matrix. Each removal also removes what depends on it, so the rest is the greatest closed subset.
class SubMdp {
 public:
  /// Whether a state stays in the set as long as one of its rows does, or only as long as all of them do.
  enum class Needs : std::uint8_t { SomeRow, AllRows };

  SubMdp(const SparseMatrix& matrix, const Predecessors& predecessors, Needs needs, Budget& budget);

  bool has_state(StateId state) const { return has_state_[state] != 0; }
  bool has_row(RowId row) const { return has_row_[row] != 0; }
  void remove_state(StateId state);
  void remove_row(RowId row);
  /// Removes the states from which no scheduler reaches a goal with probability 1 within this set.
  void keep_almost_sure_reach(const Membership& is_goal);

 private:
  void mark_state(StateId state);
  void mark_row(RowId row);
  void propagate();

  const SparseMatrix& matrix_;
  const Predecessors& predecessors_;
  Needs needs_;
  Budget& budget_;
  Membership has_state_, has_row_;
  Vector<RowId> row_counts_;
  Vector<StateId> removed_;  // The states whose predecessors have yet to be removed.
};

/// An end component is a set of states and rows in which a scheduler can stay for ever while it visits all of
/// them. In a Markov chain, the maximal ones are the bottom strongly connected components.
struct EndComponents {
  Vector<StateId> component_of;  ///< Indexed by state. It is `no_state` outside all components.
  Membership has_row;
  StateId count = 0;
};

/// Finds the maximal end components that use only the rows for which `is_allowed` holds.
EndComponents maximal_end_components(const SparseMatrix& matrix, const Predecessors& predecessors,
                                     const std::function<bool(RowId)>& is_allowed, Budget& budget);
/// The same for all rows. It is much faster on a Markov chain.
EndComponents maximal_end_components(const SparseMatrix& matrix, Budget& budget);

/// Changes a policy, which has a row for each state, so that every state can reach one of the goal rows. A
/// backward search follows the policy's own rows, and takes another row only when it is stuck.
void attract(const Predecessors& predecessors, std::span<const RowId> goal_rows, std::span<RowId> policy,
             Budget& budget);

/// Returns the states from which the greatest, or the least, probability of reaching a goal is positive. The
/// goals are among the terminal states.
Membership states_with_a_chance(const TransitionGraph& graph, const Membership& is_goal, bool is_maximum,
                                Budget& budget);
/// Returns the states from which some path reaches a goal without passing a terminal state.
Membership states_that_may_reach(const TransitionGraph& graph, const Membership& is_goal, Budget& budget);

}  // namespace assay::numeric
