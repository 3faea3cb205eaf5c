#pragma once

#include "kernel/logic/bscc_formula_analysis.h"

/// The monitor of one subformula. formula_monitor.cpp splits a formula at its top-level Boolean connectives,
/// and combines the verdicts of these monitors.
namespace assay::logic {

/// Conditions that describe one of the two verdicts of a formula.
struct VerdictStatus {
  ir::ExprId reached;
  // The next two apply to a run that is in a bottom strongly connected component (BSCC).
  ir::ExprId almost_sure;  ///< This verdict is correct with probability 1.
  ir::ExprId possible;     ///< The monitor may still reach this verdict by itself.
};

struct VerdictConditions {
  VerdictStatus holds, fails;
};

/// Like ir::Monitor, but its blocks store the verdict in variables instead of executing Decide. They do
/// nothing once there is a verdict.
struct SubformulaMonitor {
  ir::Block on_state, on_jump, on_fault;
  ir::Block on_halt;  ///< It always reaches a verdict.
  VerdictConditions verdicts;
};

/// Returns the conditions for a monitor that learns nothing from a BSCC.
inline VerdictConditions simple_verdict_conditions(ir::ExprPool& pool, ir::ExprId holds, ir::ExprId fails) {
  return {{holds, holds, pool.negation(fails)}, {fails, fails, pool.negation(holds)}};
}

/// Returns nothing if every construction exceeds its size limit. `bscc_analysis` may be null.
std::optional<SubformulaMonitor> make_automaton_monitor(ir::Program& program, NnfTermPool& terms,
                                                        NnfTermId term, BsccFormulaAnalysis* bscc_analysis);

}  // namespace assay::logic
