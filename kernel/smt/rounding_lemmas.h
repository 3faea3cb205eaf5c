#pragma once

#include "kernel/smt/conflict.h"

namespace assay::smt {

/// Linear facts about floating point that the solution breaks, for the unknowns of a conflict. This is
/// incremental linearization (Cimatti et al., 2018), applied to rounding as well as to elementary functions.
std::vector<z3::expr> find_lemmas(const Conflict& conflict, Reals& reals, Valuation& solved);

}  // namespace assay::smt
