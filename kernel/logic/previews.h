#pragma once

#include "kernel/logic/terms.h"

namespace assay::logic {

/// An equivalent term with fewer timers, for formulas that would need too many: `G (a -> F[100,400] b)` has
/// one running for each `a` of the last 100 steps.
///
/// Every literal, and every subterm whose reach is at most `max_reach`, becomes a preview. So does the effect
/// of every X inside an Until or a Release. An automaton that runs late can be given these as inputs. Throws
/// TooLarge.
TermId with_previews(Terms& terms, TermId formula, double max_reach);

}  // namespace assay::logic
