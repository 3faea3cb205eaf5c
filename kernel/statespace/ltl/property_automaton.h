#pragma once

#include <algorithm>
#include <deque>
#include <mutex>

#include "kernel/statespace/ltl/accepting_cycles.h"
#include "kernel/statespace/state_storage.h"
#include "kernel/support/parallel/word_buffer.h"

/// The automaton side of the explicit search: an automaton that reads the letters of a run and is built on
/// the fly. A *letter* holds the values that the property observes in one model state, such as its atomic
/// propositions, packed into words. A *witness* is a run that the automaton accepts. A *fault* is a run-time
/// error of the model, which ends the run.
namespace assay::statespace {

/// What the automaton does when it reads one letter in one of its states.
struct AutomatonTransition {
  std::pmr::vector<BuchiEdge>
      edges;             ///< The edges to its next states. If there is none, the run cannot become a witness.
  bool accepts = false;  ///< The run is a witness, however it continues.
  bool accepts_at_fault = false;  ///< The run is a witness if it ends here in a fault.
  bool reports_fault = false;     ///< A fault here would leave the property undecided.
};

/// An automaton whose transitions are computed when a search first needs them. Its initial state is 0. Any
/// number of threads may use it at once.
class PropertyAutomaton {
 public:
  PropertyAutomaton(std::size_t letter_size, BoundedMemoryResource& memory)
      : memory_(memory), keys_(letter_size + 1, memory), transitions_(&memory) {}
  PropertyAutomaton(const PropertyAutomaton&) = delete;
  PropertyAutomaton& operator=(const PropertyAutomaton&) = delete;
  virtual ~PropertyAutomaton() = default;

  /// The key is a letter followed by a state of the automaton.
  const AutomatonTransition& transition_for(PackedWords key);
  /// Returns the automaton's graph, with the edges that have been computed so far.
  BuchiGraph graph() const;

  // Each worker of a distributed search has its own copy of the automaton, and two copies may number their
  // states differently. One learns the other's numbers by computing the same transitions in the same order.
  // No other thread may use the automaton during these two calls.

  /// Writes the transitions from number `first` on, and returns the number of the next.
  NodeId export_transitions(NodeId first, WordBuffer& out) const;
  /// Computes the transitions that another copy has exported. `own_states` maps that copy's state numbers to
  /// this one's, and is extended here. Pass the same vector for all transitions of that copy.
  void import_transitions(WordView exported, std::vector<NodeId>& own_states);

 protected:
  BoundedMemoryResource& memory() const { return memory_; }
  /// Fills in the transition. On entry its edge list is empty, and allocates from `memory()`.
  virtual void compute_transition(NodeId automaton_state, PackedWords letter,
                                  AutomatonTransition& transition) = 0;

 private:
  BoundedMemoryResource& memory_;
  std::mutex mutex_;
  StateStorage keys_;
  std::pmr::deque<AutomatonTransition> transitions_;
  bool is_out_of_memory_ = false;
};

/// One thread's direct-mapped cache of an automaton's transitions, which avoids the automaton's lock.
class AutomatonTransitionCache {
 public:
  AutomatonTransitionCache(PropertyAutomaton& automaton, std::size_t letter_size)
      : automaton_(automaton), key_(letter_size + 1), keys_(size * key_.size()), transitions_(size) {}

  const AutomatonTransition& transition_for(NodeId automaton_state, PackedWords letter) {
    // Most steps of a search change neither the letter nor the automaton's state.
    if (last_ == nullptr || key_.back() != automaton_state || !starts_with(key_.data(), letter))
      last_ = &look_up(automaton_state, letter);
    return *last_;
  }

 private:
  static constexpr std::size_t size = 4096;

  const AutomatonTransition& look_up(NodeId automaton_state, PackedWords letter) {
    last_ = nullptr;
    for (std::size_t i = 0; i < letter.size(); ++i) key_[i] = letter[i];
    key_.back() = automaton_state;
    const std::size_t position = hash_of(key_) % size;
    PackedWord* cached_key = &keys_[position * key_.size()];
    if (transitions_[position] == nullptr || !starts_with(cached_key, key_)) {
      transitions_[position] = &automaton_.transition_for(key_);
      std::ranges::copy(key_, cached_key);
    }
    return *transitions_[position];
  }

  PropertyAutomaton& automaton_;
  std::vector<PackedWord> key_, keys_;
  std::vector<const AutomatonTransition*> transitions_;
  const AutomatonTransition* last_ = nullptr;  // The one for `key_`.
};

}  // namespace assay::statespace
