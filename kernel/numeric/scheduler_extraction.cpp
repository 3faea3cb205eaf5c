#include "kernel/numeric/scheduler_extraction.h"

#include <fmt/format.h>

#include <queue>

#include "kernel/numeric/optimal_policy.h"
#include "kernel/numeric/query_checker.h"
#include "kernel/numeric/scheduler_table.h"
#include "kernel/support/errors.h"
#include "kernel/support/match.h"

namespace assay::numeric {
namespace {

/// A scheduler that the user has not asked for is sent with each batch of runs, so it must be small. And most
/// are never used, so they must cost little beside the exploration.
constexpr std::size_t max_learned_rows = 10'000;
constexpr double max_learning_share = 0.02, min_learning_gain = 1.001;
/// The work of evaluating a guard in the interpreter.
constexpr Work work_per_move = 30;
/// A scheduler may miss its bound by this share without a warning.
constexpr double max_shortfall = 1e-6;

using Obstacle = std::optional<std::string>;
constexpr const char* has_time_bound =
    "it has a bound on time or steps, so the best choice may depend on how much of that is left";

Obstacle obstacle_in(const logic::Formula& formula) {
  const std::optional<logic::SimplePath> path = as_simple_path(formula);
  if (!path) return "its formula is not a single F, G or U, so the best choice may depend on the past";
  if (path->window.earliest > 0 || path->window.latest < infinity) return has_time_bound;
  return std::nullopt;
}

Obstacle obstacle_in(const logic::RewardQuery& reward) {
  return match(
      reward.kind, [](const logic::ReachabilityReward&) { return Obstacle(); },
      [](const logic::TotalReward&) { return Obstacle(); },
      [](const logic::RewardAtGoal&) { return Obstacle(); },
      [](const logic::CumulativeReward&) { return Obstacle(has_time_bound); },
      [](const logic::InstantaneousReward&) { return Obstacle(has_time_bound); },
      [](const logic::LongRunAverage&) { return Obstacle("it is about the long run"); },
      [](const logic::CoSafeReward&) {
        return Obstacle("its formula is not a single F, so the best choice may depend on the past");
      });
}

/// Restates a question as the TotalRewardProblem that its values solve, and makes a table of its policy.
class SchedulerExtraction {
 public:
  SchedulerExtraction(ExploredModel& explored, const Question& asked, std::span<const Bounds> values,
                      Budget& budget)
      : explored_(explored),
        matrix_(explored.space().matrix()),
        budget_(budget),
        values_(values),
        complements_(budget.vector<Bounds>()),
        is_terminal_(budget.vector<std::uint8_t>()),
        objective_{asked.optimum == Optimum::Maximum},
        policy_(budget.vector<RowId>()) {
    for (const StateId state : matrix_.states()) is_terminal_.push_back(matrix_.rows(state).empty() ? 1 : 0);
    if (const auto* const formula = std::get_if<logic::Formula>(&asked.query.subject)) {
      restate(*as_simple_path(*formula));
    } else {
      restate(std::get<logic::RewardQuery>(asked.query.subject));
    }
    policy_ = optimal_policy(problem(), values_, budget);
  }

  /// Lists the states that the policy reaches and that have a choice, by the probability of their likeliest
  /// path. Returns false if there are more than `max_rows`.
  bool fill(SchedulerTable& table, const SchedulerFormat& format, std::size_t max_rows) const {
    using Visit = std::pair<double, StateId>;
    std::priority_queue<Visit, Vector<Visit>> pending({}, budget_.vector<Visit>());
    Membership is_visited = budget_.vector<std::uint8_t>(matrix_.state_count());
    ir::State valuation = explored_.model().initial_state();
    for (pending.emplace(0, start()); !pending.empty();) {
      const auto [log_probability, state] = pending.top();
      pending.pop();
      if (std::exchange(is_visited[state], 1) != 0 || is_terminal_[state] != 0 || is_unguided(state))
        continue;
      const RowId row = policy_[state];
      for (const std::size_t entry : matrix_.entries(row))
        pending.emplace(log_probability + std::log(matrix_.probability(entry)), matrix_.target(entry));
      if (matrix_.rows(state).size() == 1) continue;
      if (table.size() == max_rows) return false;
      explored_.space().load(state, valuation);
      std::vector<Combination> choices = format.choices_in(valuation);
      ensure(choices.size() == matrix_.rows(state).size(), "a state's rows are not its choices");
      table.emplace(format.key_of(valuation), std::move(choices[row - matrix_.rows(state).front()]));
    }
    return true;
  }

  /// The values are only bounds, so they may fail to tell the best choice from one that is almost as good for
  /// one step, and much worse in the end. Returns what the policy attains if that has happened.
  std::optional<Bounds> shortfall() const {
    const Bounds attained = value_of_policy(problem(), values_, policy_, start(), budget_);
    const Bounds& optimum = values_[start()];
    if (objective_.is_maximum ? attained.upper >= optimum.lower * (1 - max_shortfall)
                              : attained.lower <= optimum.upper * (1 + max_shortfall))
      return std::nullopt;
    return complements_.empty() ? attained : complement(attained);
  }

 private:
  TotalRewardProblem problem() const { return {matrix_, is_terminal_, rewards_, objective_}; }
  StateId start() const { return explored_.first_states().front(); }

  /// Whether the exploration has found nothing that speaks for any choice in the state.
  bool is_unguided(StateId state) const {
    const Bounds& value = values_[state];
    const double worst = objective_.is_probability ? 1 : infinity;
    return !value.is_point() && (objective_.is_maximum ? value.lower == 0 : value.upper == worst);
  }

  void end_where(ir::ExprId condition) {
    const Vector<Bounds> holds = QueryChecker(explored_, budget_).evaluate(condition);
    for (const StateId state : matrix_.states()) {
      if (holds[state].upper == 1) is_terminal_[state] = 1;
    }
  }

  void restate(const logic::SimplePath& path) {
    ir::ExprPool& pool = explored_.model().expressions;
    end_where(pool.either(condition_of(pool, path.goal), pool.negation(condition_of(pool, path.stay))));
    objective_.is_probability = true;
    if (!path.is_negated) return;
    objective_.is_maximum = !objective_.is_maximum;
    for (const Bounds& value : values_) complements_.push_back(complement(value));
    values_ = complements_;
  }

  void restate(const logic::RewardQuery& reward) {
    const auto* const at_goal = std::get_if<logic::RewardAtGoal>(&reward.kind);
    if (at_goal == nullptr) rewards_ = explored_.rewards_of(reward.items);
    if (std::holds_alternative<logic::TotalReward>(reward.kind)) return;
    end_where(at_goal != nullptr ? at_goal->goal : std::get<logic::ReachabilityReward>(reward.kind).goal);
    objective_.divergence = Divergence::IsInfinite;
  }

  ExploredModel& explored_;
  const SparseMatrix& matrix_;
  Budget& budget_;
  std::span<const Bounds> values_;
  Vector<Bounds> complements_;  // They replace the values of a negated formula.
  Membership is_terminal_;
  std::span<const double> rewards_;
  Objective objective_;
  Vector<RowId> policy_;
};

/// Whether the side of the bounds that a scheduler attains has improved by more than a factor.
bool has_improved(const Bounds& found, const Bounds& earlier, Optimum optimum, double factor) {
  return optimum == Optimum::Maximum ? found.lower > factor * earlier.lower
                                     : factor * found.upper < earlier.upper;
}

void record_learned(ExploredModel& explored, const Question& asked, std::span<const Bounds> values,
                    Budget& budget, Solution& solution) {
  if (explored.space().is_complete() ||
      !has_improved(explored.value_at_start(values), solution.bounds, asked.optimum, min_learning_gain))
    return;
  const Work work_per_row = work_per_move * static_cast<Work>(explored.model().commands().moves.size());
  const double affordable_rows = max_learning_share * budget.spent() / work_per_row;
  const SchedulerFormat format(explored.model());
  SchedulerTable table;
  SchedulerExtraction(explored, asked, values, budget)
      .fill(table, format, static_cast<std::size_t>(std::min<double>(affordable_rows, max_learned_rows)));
  if (!table.empty()) solution.scheduler = format.write(table);
}

void record_requested(ExploredModel& explored, const Question& asked, std::span<const Bounds> values,
                      Budget& budget, Solution& solution) {
  if (!explored.space().is_complete() && !solution.scheduler.empty() &&
      !has_improved(explored.value_at_start(values), solution.bounds, asked.optimum, 1))
    return;
  const SchedulerExtraction extraction(explored, asked, values, budget);
  const SchedulerFormat format(explored.model());
  SchedulerTable table;
  const bool is_whole = extraction.fill(table, format, max_scheduler_rows);
  std::string text = format.write(table);
  std::string warning;
  if (text.size() > max_source_bytes) {
    text.clear();
    warning = fmt::format("its scheduler would be larger than the limit of {} MiB", max_source_bytes >> 20U);
  } else if (!is_whole) {
    warning = fmt::format("its scheduler lists only the {} likeliest states, so it may miss this value",
                          max_scheduler_rows);
  } else if (const std::optional<Bounds> attained = extraction.shortfall()) {
    warning =
        fmt::format("its scheduler attains only {:.6g}, since the bounds cannot tell some choices apart",
                    attained->lower);
  }
  solution.scheduler = std::move(text);
  solution.scheduler_warning = std::move(warning);
}

}  // namespace

std::optional<std::string> obstacle_to_scheduler(const Question& question, const ir::Model& model) {
  const logic::Query& query = question.query;
  if (model.tick()) return "its model is not in the PRISM language or in JANI";
  if (std::holds_alternative<logic::Filter>(query.subject) || !query.subqueries.empty())
    return "it has a filter, or a query inside another";
  if (question.optimum == Optimum::None)
    return "it asks for no minimum or maximum over the choices of a model";
  if (question.horizon) return "it has a horizon, so the best choice may depend on how many steps are left";
  if (!query.reward_bounds.empty())
    return "it has a bound on a reward, so the best choice may depend on how much of that is left";
  if (const auto* const formula = std::get_if<logic::Formula>(&query.subject)) return obstacle_in(*formula);
  const auto* const reward = std::get_if<logic::RewardQuery>(&query.subject);
  return reward != nullptr ? obstacle_in(*reward) : "it asks for no probability or reward";
}

void record_scheduler(ExploredModel& explored, const Question& asked, std::span<const Bounds> values,
                      Budget& budget, Solution& solution) {
  // The bounds matter more than the scheduler, so a lack of resources here must not lose them.
  const auto warn_of_lack = [&](std::string_view resource) {
    if (asked.scheduler_wanted != SchedulerWanted::Always) return;
    solution.scheduler_warning =
        fmt::format("there was not enough {} to find a scheduler that attains this value", resource);
  };
  try {
    if (asked.scheduler_wanted == SchedulerWanted::IfPartial)
      record_learned(explored, asked, values, budget, solution);
    if (asked.scheduler_wanted == SchedulerWanted::Always)
      record_requested(explored, asked, values, budget, solution);
  } catch (const std::bad_alloc&) {
    warn_of_lack("memory");
  } catch (const OutOfWork&) {
    warn_of_lack("time");
  }
}

}  // namespace assay::numeric
