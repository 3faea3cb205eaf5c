#pragma once

#include "kernel/logic/recurrence.h"

namespace assay::logic {

/// How close a formula is to one of its two verdicts.
struct Progress {
  ir::ExprId reached;
  // For a run in a closed class:
  ir::ExprId certain;   ///< It is the right one, with probability 1.
  ir::ExprId possible;  ///< It might yet be reached.
};

struct Standing {
  Progress holds, fails;
};

/// Monitors one operand of the connectives at the top of a formula. Its blocks set variables instead of
/// deciding, and do nothing once it has reached a verdict.
struct Part {
  ir::Block on_state, on_jump, on_fault;
  ir::Block on_halt;  ///< Reaches a verdict.
  Standing standing;
};

/// For a part to which a closed class tells nothing.
inline Standing plain_standing(ir::ExprPool& pool, ir::ExprId holds, ir::ExprId fails) {
  return {{holds, holds, pool.negation(fails)}, {fails, fails, pool.negation(holds)}};
}

/// Nothing if the term is past the limits. `recurrence` may be null.
std::optional<Part> make_automaton_part(ir::Program& program, Terms& terms, TermId term,
                                        Recurrence* recurrence);

}  // namespace assay::logic
