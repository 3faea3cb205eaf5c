#pragma once

#include <map>
#include <optional>

#include "kernel/ir/program.h"
#include "kernel/logic/nnf_terms.h"

/// Decides LTL formulas for a run that has entered a bottom strongly connected component (BSCC). With
/// probability 1, the run then visits every state of the BSCC infinitely often. So much can be derived just
/// from which conditions hold somewhere in the BSCC, and the engine reports that.
namespace assay::logic {

/// Builds the conditions that say what is known of a term once the run is in a BSCC, from those of its
/// operands. A term is a subformula: see nnf_terms.h.
class BsccFormulaAnalysis {
 public:
  /// The first two hold with probability 1, and are under-approximations. The third is an over-approximation.
  struct Facts {
    ir::ExprId always;                    ///< The term holds at every step, for any remaining window.
    ir::ExprId infinitely_often;          ///< The term holds at infinitely many steps.
    ir::ExprId may_be_fulfilled;          ///< An automaton could confirm it after finitely many steps.
    std::optional<ir::ExprId> condition;  ///< The term as an expression, if it is not temporal.
  };

  BsccFormulaAnalysis(ir::Model& model, NnfTermPool& terms)
      : model_(model), pool_(model.expressions), terms_(terms) {}

  Facts facts(NnfTermId id);
  /// Returns the conditions that the engine must look for in a BSCC. They include every literal of the terms
  /// that have been passed to `facts`.
  std::vector<ir::BsccOccurrence> occurrences() const;

 private:
  Facts derive(NnfTermId id);
  Facts facts_of_condition(ir::ExprId condition);
  ir::ExprId occurs(ir::ExprId condition);

  ir::Model& model_;
  ir::ExprPool& pool_;
  NnfTermPool& terms_;
  std::map<NnfTermId, Facts> facts_;
  std::map<ir::ExprId, ir::VarId> occurrences_;
};

}  // namespace assay::logic
