#pragma once

#include "kernel/statespace/ltl/property_automaton.h"
#include "kernel/statespace/ltl/set_interner.h"

/// Builds the generalised Büchi automaton of an LTL tableau on the fly.
///
/// The *tableau* unfolds each subformula into what must hold now and what must hold from the next step on. An
/// edge *postpones* an eventuality, such as `F p`, if it leaves p to a later step. A *fault* is a run-time
/// error of the model, which ends the run.
namespace assay::statespace {

/// A state of this automaton is a set of *obligations*: subformulas that the rest of the run must satisfy
/// (see kernel/logic/tableau.h). A *letter* describes one model state, and its bit i is the value of the
/// tableau's atomic condition i.
class TableauAutomaton final : public PropertyAutomaton {
 public:
  TableauAutomaton(const logic::Tableau& tableau, std::size_t letter_size, BoundedMemoryResource& memory);

  NodeId state_count() const { return states_.size(); }
  /// Whether some letter so far had the deadlock bit, which follows the conditions.
  bool has_seen_deadlock() const { return has_seen_deadlock_; }

 private:
  void compute_transition(NodeId automaton_state, PackedWords letter,
                          AutomatonTransition& transition) override;

  const logic::Tableau& tableau_;
  SetInterner<logic::Obligation> states_;
  bool has_seen_deadlock_ = false;
};

/// Whether some infinite word satisfies the tableau, if its first letter is from `first` and all others are
/// from `later`. Throws std::bad_alloc.
bool is_satisfiable(const logic::Tableau& tableau, const std::vector<std::vector<bool>>& first,
                    const std::vector<std::vector<bool>>& later, BoundedMemoryResource& memory);

}  // namespace assay::statespace
