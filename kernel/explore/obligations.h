#pragma once

#include "kernel/explore/guide.h"
#include "kernel/explore/numbering.h"

/// Builds the generalised Büchi automaton of an LTL tableau on the fly.
namespace assay::explore {

/// A state of this automaton is a set of obligations. Bit i of a letter is the tableau's condition i.
class ObligationGuide final : public Guide {
 public:
  ObligationGuide(const logic::Tableau& tableau, std::size_t letter_size, Meter& meter);

  NodeId phase_count() const { return phases_.size(); }
  /// Whether some letter so far had the deadlock bit, which follows the conditions.
  bool has_seen_deadlock() const { return has_seen_deadlock_; }

 private:
  void react(NodeId phase, Words letter, Reaction& reaction) override;

  const logic::Tableau& tableau_;
  Numbering<logic::Obligation> phases_;
  bool has_seen_deadlock_ = false;
};

/// Whether some infinite word satisfies the tableau, if its first letter is from `first` and all others are
/// from `later`. Throws std::bad_alloc.
bool is_satisfiable(const logic::Tableau& tableau, const std::vector<std::vector<bool>>& first,
                    const std::vector<std::vector<bool>>& later, Meter& meter);

}  // namespace assay::explore
