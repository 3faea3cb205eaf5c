#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "kernel/logic/formula.h"

/// The meaning of a formula on a trace, in discrete time.
namespace assay::logic {

/// At least one state.
struct Trace {
  std::size_t length;
  /// Nothing where that is not known.
  std::function<std::optional<bool>(ir::ExprId condition, std::size_t step)> satisfies;
  std::size_t loop_start = length - 1;  ///< The state that follows the last.
};

/// What is made of a condition that is not known: whichever hurts the formula, or whichever helps it.
enum class Doubt : bool { Against, InFavour };

/// Whether the formula holds from each step on. It takes time in proportion to the formula's size times the
/// trace's length, whatever the bounds.
std::vector<bool> truth_along(const Formula& formula, const Trace& trace, Doubt doubt = Doubt::Against);

inline bool holds(const Formula& formula, const Trace& trace, Doubt doubt = Doubt::Against) {
  return truth_along(formula, trace, doubt).front();
}

}  // namespace assay::logic
