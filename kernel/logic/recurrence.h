#pragma once

#include <map>
#include <optional>

#include "kernel/ir/program.h"
#include "kernel/logic/terms.h"

/// Decides LTL formulas for a run that has entered a bottom strongly connected component (BSCC). With
/// probability 1, the run then visits every state of the BSCC infinitely often. So much can be derived just
/// from which conditions hold somewhere in the BSCC, and the engine reports that.
namespace assay::logic {

/// Derives the facts of a term from those of its operands.
class Recurrence {
 public:
  /// The first two hold with probability 1, and are under-approximations. The third is an over-approximation.
  struct Facts {
    ir::ExprId always;                    ///< The term holds at every step, for any remaining window.
    ir::ExprId recurs;                    ///< The term holds at infinitely many steps.
    ir::ExprId settles;                   ///< An automaton could confirm it after finitely many steps.
    std::optional<ir::ExprId> condition;  ///< The term as an expression, if it is not temporal.
  };

  Recurrence(ir::Model& model, Terms& terms) : model_(model), pool_(model.expressions), terms_(terms) {}

  Facts facts(TermId id);
  /// Returns the conditions that the engine must look for in a BSCC. They include every literal of the terms
  /// that have been passed to `facts`.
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
