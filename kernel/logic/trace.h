#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "kernel/logic/formula.h"

/// The meaning of a formula on a trace that is known in full, in discrete time.
namespace assay::logic {

/// At least one state. The last repeats for ever.
struct Trace {
  std::size_t length;
  std::function<bool(ir::ExprId condition, std::size_t step)> satisfies;
};

/// Whether the formula holds from each step on. It takes time in proportion to the formula's size times the
/// trace's length, whatever the bounds.
std::vector<bool> truth_along(const Formula& formula, const Trace& trace);

inline bool holds(const Formula& formula, const Trace& trace) { return truth_along(formula, trace).front(); }

}  // namespace assay::logic
