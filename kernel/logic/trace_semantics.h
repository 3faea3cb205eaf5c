#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "kernel/logic/formula.h"

/// Evaluates an LTL formula directly on a completely known discrete-time trace. It is used to check
/// witnesses, and as the reference in the tests of the monitors.
namespace assay::logic {

/// An infinite trace, given by `length` >= 1 states of which those from `loop_start` on repeat for ever.
struct LassoTrace {
  std::size_t length;
  /// Returns nothing if the value of the condition at that step is unknown.
  std::function<std::optional<bool>(ir::ExprId condition, std::size_t step)> satisfies;
  std::size_t loop_start = length - 1;  ///< The state that follows the last.
};

/// Whether an unknown condition takes the value that works against the formula, or the one that helps it.
enum class UnknownPolicy : bool { Pessimistic, Optimistic };

/// Returns, for each step, whether the formula holds there. It takes O(formula size * trace length) time,
/// whatever the bounds are.
std::vector<bool> evaluate_on_trace(const Formula& formula, const LassoTrace& trace,
                                    UnknownPolicy policy = UnknownPolicy::Pessimistic);

inline bool holds(const Formula& formula, const LassoTrace& trace,
                  UnknownPolicy policy = UnknownPolicy::Pessimistic) {
  return evaluate_on_trace(formula, trace, policy).front();
}

}  // namespace assay::logic
