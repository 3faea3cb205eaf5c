#pragma once

#include <map>
#include <set>
#include <vector>

#include "kernel/logic/bdd_manager.h"

/// Translates a bounded LTL formula to a deterministic monitor automaton with timers, by formula progression.
/// The size of the automaton does not depend on how large the time bounds are.
///
/// A term is a subformula (see nnf_terms.h). An obligation is a term that the rest of the run must satisfy.
/// An input is a term whose truth the automaton is told in each step. A timer measures how much of the window
/// of one started bounded operator is left.
namespace assay::logic {

/// Reads a run one state at a time. Each of its states is a BDD of what the rest of the run must satisfy.
struct MonitorAutomaton {
  static constexpr std::size_t violated = 0, satisfied = 1;

  struct State {
    Bdd obligations;
    Bdd step;             ///< The transitions. It tests expiries and inputs, down to one of the `targets`.
    Bdd stutter_verdict;  ///< The verdict if the inputs keep their current values for ever.
  };

  /// A bounded term, and the age of one of its timers. See BddVariable for ages.
  using Timer = std::pair<NnfTermId, std::uint8_t>;

  /// The target of a transition: the next state, and how the timers are renumbered on the way.
  struct Target {
    std::size_t state;
    std::map<Timer, std::uint8_t> former_ages;  ///< Has entries only for timers whose age changes.

    auto operator<=>(const Target&) const = default;
  };

  BddManager bdds;
  std::vector<State> states;
  std::size_t initial = 0;
  std::map<Bdd, Target> targets;
  std::set<NnfTermId> inputs;
};

/// Throws MonitorTooLarge if the number of states, targets and BDD tests would exceed `max_size`.
MonitorAutomaton make_automaton(const NnfTermPool& terms, NnfTermId formula, std::size_t max_size);

}  // namespace assay::logic
