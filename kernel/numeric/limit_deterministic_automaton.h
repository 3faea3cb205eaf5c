#pragma once

#include <unordered_map>

#include "kernel/numeric/algorithms/sparse_matrix.h"
#include "kernel/statespace/ltl/tableau_automaton.h"

namespace assay::numeric {

/// An automaton for an LTL formula whose only nondeterminism is one jump, which a scheduler can make like any
/// other choice (Courcoubetis and Yannakakis, 1995). It is built on the fly from the formula's Büchi
/// automaton.
///
/// Before the jump, a state is the set of Büchi states that the run so far leads to. The jump picks one of
/// them. After it, a state is such a set again, with the subset of those that have passed an accepting edge.
/// When the two are equal, the state is a breakpoint, and the subset starts anew for the next acceptance
/// condition. A run is accepted if it has infinitely many breakpoints.
///
/// The automaton reads one letter for each state of a run. A letter says which conditions of the formula hold
/// in that state.
class LimitDeterministicAutomaton {
 public:
  using State = statespace::NodeId;
  enum class Kind : std::uint8_t { Open, Breakpoint, Satisfied, Violated };

  /// `letters` holds the values of the tableau's conditions, one bit for each.
  LimitDeterministicAutomaton(const logic::Tableau& tableau, const statespace::StateStorage& letters,
                              std::size_t letter_size, Budget& budget);

  /// The state before the first letter.
  static constexpr State initial = 0;
  State successor(State state, statespace::NodeId letter);
  std::vector<State> jump_targets(State state);
  Kind kind(State state) const { return states_[state].kind; }

 private:
  using BuchiStates = std::vector<statespace::NodeId>;
  struct Description {
    Kind kind = Kind::Open;
    bool has_jumped = false;
    unsigned condition = 0;  // The acceptance condition that `passed` is about.
    BuchiStates reached, passed;

    auto operator<=>(const Description&) const = default;
  };

  State intern(Description description);
  Description step(const Description& from, statespace::NodeId letter);

  const statespace::StateStorage& letters_;
  Budget& budget_;
  statespace::TableauAutomaton buchi_;
  unsigned condition_count_;
  std::vector<Description> states_;
  std::map<Description, State> numbers_;
  std::pmr::unordered_map<std::uint64_t, State> transitions_;
};

}  // namespace assay::numeric
