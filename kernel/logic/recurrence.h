#pragma once

#include <map>
#include <optional>

#include "kernel/ir/program.h"
#include "kernel/logic/terms.h"

namespace assay::logic {

/// What is known of terms once a run is in a closed class, a finite set of states that it never leaves and
/// visits for ever. That follows from which conditions occur in the class, as the engine will tell.
class Recurrence {
 public:
  /// The first two are with probability 1, and may be understated. The last may be overstated.
  struct Facts {
    ir::ExprId always;                    ///< The term holds from every step, whatever is left of its window.
    ir::ExprId recurs;                    ///< It holds from infinitely many.
    ir::ExprId settles;                   ///< An automaton could see it fulfilled.
    std::optional<ir::ExprId> condition;  ///< The term itself, if it speaks only of the present.
  };

  Recurrence(ir::Model& model, Terms& terms) : model_(model), pool_(model.expressions), terms_(terms) {}

  Facts facts(TermId id);
  /// On which the facts so far rest. Every literal of their terms is among them.
  std::vector<ir::Sighting> sightings() const;

 private:
  Facts derive(TermId id);
  Facts of_condition(ir::ExprId condition);
  ir::ExprId occurs(ir::ExprId condition);

  ir::Model& model_;
  ir::ExprPool& pool_;
  Terms& terms_;
  std::map<TermId, Facts> facts_;
  std::map<ir::ExprId, ir::VarId> occurrences_;
};

}  // namespace assay::logic
