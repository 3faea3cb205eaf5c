#pragma once

#include <optional>
#include <variant>
#include <vector>

#include "kernel/ir/model.h"
#include "kernel/logic/formula.h"

/// What can be asked of a run, in no language's syntax. Times are counts of steps in discrete time.
namespace assay::logic {

struct RewardItem {
  /// With an action, it is earned once for each such jump from a state where the guard holds.
  /// Without, for each step or unit of time in such a state.
  std::optional<ir::ActionId> action;
  ir::ExprId guard, value;
  Span span;
};

/// What is earned until the goal first holds; infinite if it never does.
struct Reach {
  ir::ExprId goal;
};
/// What is earned up to a time.
struct Cumulative {
  double time;
};
/// The state reward at a time.
struct Instant {
  double time;
};

struct RewardQuery {
  std::vector<RewardItem> items;
  std::variant<Reach, Cumulative, Instant> extent;
};

/// A number about the first `steps` steps of a script's run. Times are in seconds.
struct Measure {
  enum class Kind : std::uint8_t {
    Mean,  ///< Of a real, as are the next four.
    Maximum,
    Minimum,
    Final,
    Integral,  ///< Each state but the first counts for the tick that led to it.
    Arrival,   ///< When a condition first holds. If never, the time of `steps`, which may be infinite.
    Settling,  ///< From when a condition holds to the end; if it does not hold there, as for Arrival.
  };

  Kind kind;
  ir::ExprId operand;
  double steps = ir::infinity;
};

/// Keeps the variables through which expressions speak of the past.
struct History {
  ir::Block start;    ///< In state 0.
  ir::Block advance;  ///< As a state is left.
};

/// Which runs a formula is asked of.
enum class Quantifier : std::uint8_t {
  Every,  ///< To a simulation, that asks for its probability.
  Some,
  Chance,  ///< The user wrote P or R.
};

/// As in `P>=0.9`.
struct Threshold {
  double bound;
  bool is_lower;
  bool is_strict;

  bool admits(double probability) const {
    return probability == bound ? !is_strict : (probability > bound) == is_lower;
  }
};

/// From a relation such as ">=". Throws InputError if the bound is no probability.
Threshold make_threshold(std::string_view relation, double bound, const Span& span);

struct Query {
  std::variant<Formula, RewardQuery, Measure> subject;
  History history;
  /// A run in which it never holds does not put the property to the test.
  std::optional<ir::ExprId> trigger;
  std::optional<Threshold> threshold;
};

}  // namespace assay::logic
