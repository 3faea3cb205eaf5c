#pragma once

#include "kernel/logic/nnf_terms.h"

/// Rewrites a formula so that unbounded operators are not nested in bounded ones. The bounded operators can
/// then become lookaheads: see lookahead.h.
namespace assay::logic {

/// Returns an equivalent term in which no repeatedly started bounded operator has to wait for an unbounded
/// operator inside it. Throws MonitorTooLarge.
NnfTermId with_unbounded_hoisted(NnfTermPool& terms, NnfTermId formula);

}  // namespace assay::logic
