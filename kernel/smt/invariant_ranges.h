#pragma once

#include <span>

#include "kernel/smt/z3_session.h"

/// Infers invariant ranges for reals that have no declared range. Induction needs them: from 1e308 almost any
/// step overflows, and at 1e17 rounding is coarser than any tolerance.
namespace assay::smt {

/// Returns for each variable a range that holds in every reachable state without a *fault* (a run-time error
/// of the model). It is the declared range, except for the reals that are shown to stay bounded. This
/// function makes no Z3 query. It uses interval arithmetic, and bounds for stable linear systems.
std::vector<ir::Range> coarse_ranges(Z3Session& session, const logic::SearchProblem& problem);

/// Returns tighter ranges, with the help of Z3. `assumed` lists nodes (subformulas) of the problem's LTL
/// tableau, each of which is a condition on a single state. The ranges hold only for runs that satisfy those
/// conditions in every state.
std::vector<ir::Range> invariant_ranges(Z3Session& session, const logic::SearchProblem& problem,
                                        std::span<const std::uint32_t> assumed = {});

}  // namespace assay::smt
