#pragma once

#include <algorithm>
#include <deque>
#include <mutex>

#include "kernel/explore/cycles.h"

/// The automaton side of the explicit search: an automaton that reads the letters of a run and is built on
/// the fly. A letter is the packed values of the observables in one model state.
namespace assay::explore {

/// What the automaton does when it reads one letter in one of its states.
struct Reaction {
  std::pmr::vector<Edge>
      edges;  ///< The edges to its next states. If there is none, the run cannot become a witness.
  bool is_met = false;  ///< The run is a witness, however it continues.
  bool is_met_at_fault = false;  ///< The run is a witness if it ends here in a fault.
  bool minds_fault = false;  ///< A fault here would leave the property undecided.
};

/// An automaton whose transitions are computed when a search first needs them. Its initial state is 0. Any
/// number of threads may use it at once.
class Guide {
 public:
  Guide(std::size_t letter_size, Meter& meter)
      : meter_(meter), questions_(letter_size + 1, meter), reactions_(&meter) {}
  Guide(const Guide&) = delete;
  Guide& operator=(const Guide&) = delete;
  virtual ~Guide() = default;

  /// The key is a letter followed by a state of the automaton.
  const Reaction& answer(Words question);
  /// Returns the automaton's graph, with the edges that have been computed so far.
  Graph graph() const;

 protected:
  Meter& meter() const { return meter_; }
  /// Fills in the transition. On entry its edge list is empty, and allocates from `memory()`.
  virtual void react(NodeId phase, Words letter, Reaction& reaction) = 0;

 private:
  Meter& meter_;
  std::mutex mutex_;
  Store questions_;
  std::pmr::deque<Reaction> reactions_;
  bool is_out_of_memory_ = false;
};

/// One thread's direct-mapped cache of an automaton's transitions, which avoids the automaton's lock.
class GuideCache {
 public:
  GuideCache(Guide& guide, std::size_t letter_size)
      : guide_(guide), question_(letter_size + 1), questions_(size * question_.size()), answers_(size) {}

  const Reaction& answer(NodeId phase, Words letter) {
    for (std::size_t i = 0; i < letter.size(); ++i) question_[i] = letter[i];
    question_.back() = phase;
    const std::size_t place = hash_of(question_) % size;
    Word* asked = &questions_[place * question_.size()];
    if (answers_[place] == nullptr || !starts_with(asked, question_)) {
      answers_[place] = &guide_.answer(question_);
      std::ranges::copy(question_, asked);
    }
    return *answers_[place];
  }

 private:
  static constexpr std::size_t size = 4096;

  Guide& guide_;
  std::vector<Word> question_, questions_;
  std::vector<const Reaction*> answers_;
};

}  // namespace assay::explore
