#pragma once

#include "kernel/explore/guide.h"
#include "kernel/explore/numbering.h"

namespace assay::explore {

/// The automaton of a tableau: a phase is a set of obligations. Bit i of a letter is condition i.
class ObligationGuide final : public Guide {
 public:
  ObligationGuide(const logic::Tableau& tableau, std::size_t letter_size, Meter& meter);

  NodeId phase_count() const { return phases_.size(); }
  /// The bit after the conditions tells of one.
  bool has_seen_deadlock() const { return has_seen_deadlock_; }

 private:
  void react(NodeId phase, Words letter, Reaction& reaction) override;

  const logic::Tableau& tableau_;
  Numbering<logic::Obligation> phases_;
  bool has_seen_deadlock_ = false;
};

/// Whether some endless word meets the tableau. Its first letter is one of `first`, and the rest are of
/// `later`. Throws std::bad_alloc.
bool is_satisfiable(const logic::Tableau& tableau, const std::vector<std::vector<bool>>& first,
                    const std::vector<std::vector<bool>>& later, Meter& meter);

}  // namespace assay::explore
