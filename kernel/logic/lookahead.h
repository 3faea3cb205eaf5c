#pragma once

#include "kernel/logic/nnf_terms.h"

/// Replaces bounded subformulas by lookaheads: inputs that DelayLines computes for an automaton that runs
/// some steps behind the model. This helps where an automaton would need too many timers. For example,
/// `G (a -> F[100,400] b)` needs one timer for each `a` in the last 100 steps.
namespace assay::logic {

/// Returns an equivalent term in which every literal, and every subterm with a temporal depth of at most
/// `max_depth`, is a lookahead. Each X inside an Until or a Release becomes an offset of the lookaheads below
/// it. Throws MonitorTooLarge.
NnfTermId with_lookaheads(NnfTermPool& terms, NnfTermId formula, double max_depth);

}  // namespace assay::logic
