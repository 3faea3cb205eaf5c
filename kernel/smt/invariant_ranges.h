#pragma once

#include <span>

#include "kernel/smt/session.h"

namespace assay::smt {

/// For each variable, a range that it keeps in every state without a fault. That is the declared one, but for
/// reals that have none and that are shown to stay bounded. An induction needs those: from 1e308 almost any
/// step overflows, and at 1e17 rounding is coarser than any tolerance.
///
/// These are found without a question to Z3: by interval arithmetic, and for stable linear systems.
std::vector<ir::Range> coarse_ranges(Session& session, const logic::Problem& problem);

/// Tighter ones, with Z3. `assumed` are nodes of the tableau that do not look ahead. Only runs that meet them
/// in each state count.
std::vector<ir::Range> invariant_ranges(Session& session, const logic::Problem& problem,
                                        std::span<const std::uint32_t> assumed = {});

}  // namespace assay::smt
