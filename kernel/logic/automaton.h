#pragma once

#include <map>
#include <set>
#include <vector>

#include "kernel/logic/diagrams.h"

namespace assay::logic {

/// A deterministic automaton with timers, which reads a run and knows what the rest of it has to satisfy.
/// Its size does not depend on how large the bounds are.
struct Automaton {
  static constexpr std::size_t violated = 0, satisfied = 1;

  struct State {
    Diagram obligations;
    Diagram step;     ///< Asks for expiries and inputs, and so comes to one of the `arrivals`.
    Diagram lasting;  ///< The verdict if the inputs keep their values for ever.
  };

  /// A bounded term, and the age of one of its timers.
  using Timer = std::pair<TermId, std::uint8_t>;

  struct Arrival {
    std::size_t state;
    std::map<Timer, std::uint8_t> former_ages;  ///< Of the timers whose age changes.

    auto operator<=>(const Arrival&) const = default;
  };

  Diagrams diagrams;
  std::vector<State> states;
  std::size_t initial = 0;
  std::map<Diagram, Arrival> arrivals;
  std::set<TermId> inputs;
};

/// Throws TooLarge rather than return one with more states, arrivals and questions than `max_size`.
Automaton make_automaton(const Terms& terms, TermId formula, std::size_t max_size);

}  // namespace assay::logic
