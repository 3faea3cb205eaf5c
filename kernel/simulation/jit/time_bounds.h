#pragma once

#include <optional>
#include <set>

#include "kernel/ir/program.h"

namespace assay::jit {

/// If the monitors of a CTMC only compare the time with constants, returns these constants. A small error in
/// the time then changes no outcome, unless a jump happens very near to one of them. Compiled code uses this
/// to compute delays from rounded rates: see counted_rates.h.
std::optional<std::set<double>> find_time_bounds(const ir::Program& program);

}  // namespace assay::jit
