#pragma once

#include <optional>
#include <variant>
#include <vector>

#include "kernel/ir/model.h"
#include "kernel/logic/formula.h"
#include "kernel/support/threshold.h"

/// Queries about a model, independent of any input language: LTL formulas, rewards, numeric measures of a
/// run, and filters over states. In discrete time, a time is a number of steps. A jump is a transition from
/// one state to the next.
namespace assay::logic {

/// One line of a reward structure: `value` is earned where `guard` holds.
struct RewardItem {
  /// With an action, this is a transition reward. It is earned for each jump with that action from a state
  /// where the guard holds. Without one, it is a state reward, earned per step or time unit in such a state.
  std::optional<ir::ActionId> action;
  ir::ExprId guard, value;
  Span span;
  bool is_on_arrival = false;  ///< If set, it is earned once per jump, and evaluated in the target state.
};

/// The reward accumulated until the goal first holds (`F goal`). It is infinite if the goal never holds.
struct ReachabilityReward {
  ir::ExprId goal;
};
/// The reward accumulated up to a time (`C<=time`).
struct CumulativeReward {
  double time;
};
/// The state reward at a time (`I=time`).
struct InstantaneousReward {
  double time;
};

/// The reward accumulated over the whole, infinite run (`C`).
struct TotalReward {};
/// The reward accumulated until a prefix of the run shows that a co-safe formula holds, such as `a U b` or
/// `F (a & F b)`. It is infinite if no prefix does.
struct CoSafeReward {
  Formula formula;
};
/// The state reward in the first state where the goal holds. It is infinite if the goal never holds.
struct RewardAtGoal {
  ir::ExprId goal;
};

/// The long-run average reward per step or time unit, estimated by batch means. A run starts with a warm-up
/// period that is `warm_up` batches long.
struct LongRunAverage {
  static constexpr std::uint32_t warm_up = 4, batches = 32;

  bool is_probability = false;  ///< The reward is 1 in some states and 0 in all others.
  // The code that sets up the simulation must add these variables to the model.
  ir::VarId batch_length{};
  /// The accumulated reward at the start of each batch, and at the end of the last. A run that reaches an
  /// absorbing state leaves the later elements unchanged.
  ir::Array batch_totals{};
};

struct RewardQuery {
  std::vector<RewardItem> items;
  std::variant<ReachabilityReward, CumulativeReward, InstantaneousReward, LongRunAverage, TotalReward,
               CoSafeReward, RewardAtGoal>
      kind;
};

/// Returns the query for the long-run fraction of time in which the condition holds.
RewardQuery long_run_probability(ir::ExprPool& pool, ir::ExprId condition, const Span& span);

/// Bounds the reward that has been accumulated when the goal of an Until is reached.
struct RewardBound {
  std::vector<RewardItem> items;
  std::optional<Threshold> lower, upper;
};

/// A number that is computed from the first `steps` steps of a run of a script. Times are in seconds.
struct RunMeasure {
  enum class Kind : std::uint8_t {
    Mean,  ///< From Mean to Integral, the operand is a real. For the other kinds, it is a condition.
    Maximum,
    Minimum,
    Final,
    Integral,      ///< Each state but the first is weighted by the tick that led to it.
    HittingTime,   ///< When it first holds. If it never does, the time of `steps`, which may be infinite.
    SettlingTime,  ///< The time from which it holds until the end. If it is false there, the time of `steps`.
  };

  Kind kind;
  ir::ExprId operand;
  double steps = ir::infinity;
};

/// A number or a truth value that depends on the state alone, such as `x + 1`. It may read subqueries.
struct StateExpression {
  ir::ExprId value;
};

/// How the values in several states are combined into one value, as in PRISM's `filter`.
enum class FilterOperator : std::uint8_t {
  None,
  Minimum,
  Maximum,
  Mean,
  Sum,
  First,  ///< The value in the first state, in the lexicographic order of the variables.
  All,
  Any,
  Count,
  State,    ///< The value in the only state. It is an error if there are more.
  Print,    ///< Lists the states whose value is not 0 or false. Its own value is that of the current state.
  PrintAll  ///< Like Print, but lists all the states.
};

/// Combines the values of an expression in the reachable states that satisfy a condition. Both may read
/// subqueries.
struct Filter {
  FilterOperator op;
  ir::ExprId value, states;
};

/// The code that maintains the history variables, through which expressions read past values.
struct HistoryUpdates {
  ir::Block start;    ///< Runs in state 0.
  ir::Block advance;  ///< Runs just before a state is left.
};

/// The path quantifier of a formula.
enum class Quantifier : std::uint8_t {
  ForAll,  ///< A simulation estimates the probability of such a formula.
  Exists,
  Quantitative,  ///< The user wrote a P or R operator.
};

/// `relation` is a string such as ">=". Throws InputError if the bound is not finite, or is not in [0, 1] for
/// a probability.
Threshold make_threshold(std::string_view relation, double bound, const Span& span,
                         bool is_probability = true);

struct Subquery;

/// One question about a model. Sampling cannot answer a query that has subqueries, a StateExpression, a
/// Filter, or the last three kinds of RewardQuery: those need the numerical engine.
struct Query {
  std::variant<Formula, RewardQuery, RunMeasure, StateExpression, Filter> subject;
  HistoryUpdates history;
  /// A run in which this condition never holds satisfies the property vacuously.
  std::optional<ir::ExprId> trigger;
  std::optional<Threshold> threshold;
  std::vector<RewardBound> reward_bounds;  ///< If there are any, the formula must be a SimplePath.
  std::vector<Subquery> subqueries;        ///< The queries that are nested directly in this one.

  const LongRunAverage* long_run() const {
    const auto* reward = std::get_if<RewardQuery>(&subject);
    return reward != nullptr ? std::get_if<LongRunAverage>(&reward->kind) : nullptr;
  }
};

/// A query inside another one, such as the inner one of `P=? [ F P>0.9 [ F done ] ]`.
struct Subquery {
  /// The enclosing query reads the subquery's value in the current state from this Scratch variable, which
  /// nothing writes. It is a Boolean if the subquery has a threshold or is itself true or false.
  ir::VarId variable;
  Query query;
  Optimum optimum = Optimum::None;
  Span span;
};

/// Whether sampling cannot answer the query.
bool needs_solver(const Query& query);

}  // namespace assay::logic
