#pragma once

#include <optional>
#include <variant>
#include <vector>

#include "kernel/base/threshold.h"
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
  bool is_on_arrival = false;  ///< Instead, once for each jump, and read in the state that it leads to.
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

/// What is earned in a step or unit of time, on average over a long run. That has a warm-up and then batches.
struct LongRun {
  static constexpr std::uint32_t warm_up = 4, batches = 32;

  bool is_share = false;  ///< The reward is 1 in some states, and 0 in the others.
  // Variables of the model, which whoever makes the runs adds.
  ir::VarId batch_length{};
  ir::Array marks{};  ///< What was earned before each batch, and at the end. A run that halts leaves some as
                      ///< they were.
};

struct RewardQuery {
  std::vector<RewardItem> items;
  std::variant<Reach, Cumulative, Instant, LongRun> extent;
};

/// The share of the time in which the condition holds.
RewardQuery long_run_share(ir::ExprPool& pool, ir::ExprId condition, const Span& span);

/// Limits what may have been earned when the goal of an Until is reached.
struct RewardBound {
  std::vector<RewardItem> items;
  std::optional<Threshold> lower, upper;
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

/// From a relation such as ">=". Throws InputError if the bound is none that the quantity could have.
Threshold make_threshold(std::string_view relation, double bound, const Span& span,
                         bool is_probability = true);

struct Query {
  std::variant<Formula, RewardQuery, Measure> subject;
  History history;
  /// A run in which it never holds does not put the property to the test.
  std::optional<ir::ExprId> trigger;
  std::optional<Threshold> threshold;
  std::vector<RewardBound> reward_bounds;  ///< With any, the formula is one Until, negated or not.

  const LongRun* long_run() const {
    const auto* reward = std::get_if<RewardQuery>(&subject);
    return reward != nullptr ? std::get_if<LongRun>(&reward->extent) : nullptr;
  }
};

}  // namespace assay::logic
