#include "kernel/numeric/explored_model.h"

#include "kernel/logic/horizon.h"
#include "kernel/logic/reward_bounds.h"
#include "kernel/support/match.h"

namespace assay::numeric {
namespace {

using logic::Formula;

constexpr StateId start_state = 0;

/// The steps of a script are explored with the distributions that runs assume for such draws.
bool has_nondeterministic_draw(const ir::Model& model) {
  bool is_found = false;
  for (const ir::Procedure& procedure : model.procedures) {
    for_each_statement(procedure.body, [&](const ir::Statement& statement) {
      const auto* const draw = std::get_if<ir::Draw>(&statement.node);
      is_found = is_found || (draw != nullptr && draw->is_nondeterministic);
    });
  }
  return is_found;
}

bool has_time_bound(const Formula& formula) {
  return formula->window.earliest > 0 || formula->window.latest < infinity ||
         std::ranges::any_of(formula->operands, has_time_bound);
}

}  // namespace

double time_bound_of(const logic::Query& query) {
  const logic::RelevantSteps relevant = relevant_steps(query, 0);
  return relevant.is_truncated || needs_solver(query) ? infinity : relevant.last;
}

Question without_horizon(Question question, const ir::Model& model) {
  const logic::Horizon horizon = std::exchange(question.horizon, std::nullopt);
  if (!horizon) return question;
  auto* const formula = std::get_if<Formula>(&question.query.subject);
  if (model.time() == ir::Time::Continuous || needs_solver(question.query) ||
      (formula == nullptr && relevant_steps(question.query, *horizon).is_truncated))
    throw Unsupported("it has a horizon");
  if (formula == nullptr) return question;
  const std::optional<Formula> bounded = with_horizon_as_bound(*formula, *horizon);
  if (!bounded) throw Unsupported("its horizon ends an operator inside another");
  *formula = *bounded;
  return question;
}

void require_support(const logic::Query& query, Optimum optimum, const ir::Model& model) {
  if (optimum != Optimum::None && has_nondeterministic_draw(model))
    throw Unsupported("it asks for an optimum over the free choices of a .req model");
  const bool is_continuous = model.time() == ir::Time::Continuous;
  if (std::holds_alternative<logic::RunMeasure>(query.subject))
    throw Unsupported("it asks for a measure of whole runs");
  const auto* const formula = std::get_if<Formula>(&query.subject);
  if (is_continuous && formula != nullptr && !as_simple_path(*formula) && has_time_bound(*formula))
    throw Unsupported("it nests a bound in continuous time in a larger formula");
  for (const logic::RewardBound& bound : query.reward_bounds) {
    if (is_continuous && std::ranges::any_of(bound.items, is_state_reward))
      throw Unsupported("it bounds a reward that grows with continuous time");
  }
  const auto* const reward = std::get_if<logic::RewardQuery>(&query.subject);
  const auto* const co_safe = reward != nullptr ? std::get_if<logic::CoSafeReward>(&reward->kind) : nullptr;
  if (is_continuous && co_safe != nullptr && has_time_bound(co_safe->formula))
    throw Unsupported("it has a bound in continuous time in the formula of a reward");
  for (const logic::Subquery& subquery : query.subqueries) {
    require_support(subquery.query, subquery.optimum, model);
    if (!subquery.query.reward_bounds.empty())
      throw Unsupported("it has a reward bound inside another query");
  }
}

ExploredModel::ExploredModel(const Problem& problem, std::vector<Question> questions, Budget& budget,
                             const KnownStates* known, RewardBounds reward_bounds)
    : model_(problem.model), questions_(std::move(questions)), plan_{model_} {
  std::vector<ir::ExprId> decided;
  for (Question& question : questions_) {
    if (reward_bounds == RewardBounds::AsCounters) count_bounded_rewards(question.query);
    add_needs_of(question.query);
    decided.push_back(decides(question.query));
  }
  plan_.is_decided = model_.expressions.all_of(decided);
  const auto add_flag = [&] { return model_.add({"", ir::Type::Bool, {0, 1}, 0, ir::Role::Hidden}); };
  semantics_ = match(
      model_.behaviour,
      [&](const ir::GuardedCommands&) {
        // A packed state must have at least one word.
        if (std::ranges::none_of(model_.variables, &ir::Variable::is_declared)) add_flag();
        return make_command_semantics(plan_);
      },
      [&](const ir::Script&) { return make_script_semantics(plan_, add_flag()); });
  space_.emplace(plan_, *semantics_, budget, known);
  ir::State state = model_.initial_state();
  space_->add(state);
  for (const ir::State& initial : problem.initial_states) {
    std::ranges::copy(initial, state.begin());
    space_->add(state);
  }
}

/// Each bounded reward gets a counter in the state, which makes this a product construction.
void ExploredModel::count_bounded_rewards(logic::Query& query) {
  if (query.reward_bounds.empty()) return;
  std::vector<ir::ExprId> sums;
  for (const logic::RewardBound& bound : query.reward_bounds) {
    const ir::VarId counter = model_.add({"", ir::Type::Real, {}, 0, ir::Role::Hidden});
    const double limit = std::max(bound.lower ? bound.lower->bound : 0, bound.upper ? bound.upper->bound : 0);
    plan_.rewards.push_back({bound.items, counter, limit > 0 ? limit * (1 + 1e-9) : min_value});
    sums.push_back(model_.read(counter));
  }
  query.subject = with_reward_bounds(model_.expressions, *as_simple_path(std::get<Formula>(query.subject)),
                                     std::exchange(query.reward_bounds, {}), sums);
}

void ExploredModel::observe(const Formula& formula) {
  if (formula->kind == Formula::Kind::Atom) plan_.observed.push_back(formula->condition);
  for (const Formula& operand : formula->operands) observe(operand);
}

void ExploredModel::add_needs_of(const logic::Query& query) {
  plan_.history = {plan_.history.start + query.history.start, plan_.history.advance + query.history.advance};
  for (const logic::RewardBound& bound : query.reward_bounds) plan_.rewards.push_back({bound.items});
  for (const logic::Subquery& subquery : query.subqueries) add_needs_of(subquery.query);
  match(
      query.subject, [&](const Formula& formula) { observe(formula); },
      [&](const logic::RewardQuery& reward) {
        if (!find_structure(reward.items)) plan_.rewards.push_back({reward.items});
        for (const logic::RewardItem& item : reward.items)
          plan_.observed.insert(plan_.observed.end(), {item.guard, item.value});
        if (const auto* const reach = std::get_if<logic::ReachabilityReward>(&reward.kind))
          plan_.observed.push_back(reach->goal);
      },
      [](const logic::RunMeasure&) {}, [](const logic::StateExpression&) {}, [](const logic::Filter&) {});
}

/// Returns a condition on a state, in which the successors do not matter to the query.
ir::ExprId ExploredModel::decides(const logic::Query& query) {
  ir::ExprPool& pool = model_.expressions;
  const ir::ExprId never = pool.boolean(false);
  if (!query.subqueries.empty()) return never;
  return match(
      query.subject,
      [&](const Formula& formula) {
        const std::optional<logic::SimplePath> path = as_simple_path(formula);
        if (!path) return pool.boolean(!formula->is_temporal);
        const ir::ExprId stops = pool.negation(condition_of(pool, path->stay));
        return path->window.earliest > 0 ? stops : pool.either(condition_of(pool, path->goal), stops);
      },
      [&](const logic::RewardQuery& reward) {
        if (const auto* const reach = std::get_if<logic::ReachabilityReward>(&reward.kind))
          return reach->goal;
        const auto* const at_goal = std::get_if<logic::RewardAtGoal>(&reward.kind);
        return at_goal != nullptr ? at_goal->goal : never;
      },
      [&](const logic::RunMeasure&) { return never; },
      [&](const logic::StateExpression&) { return pool.boolean(true); },
      [&](const logic::Filter&) { return never; });
}

std::optional<std::size_t> ExploredModel::find_structure(const std::vector<logic::RewardItem>& items) const {
  const auto meaning = [](const logic::RewardItem& item) {
    return std::tie(item.action, item.guard, item.value, item.is_on_arrival);
  };
  const auto found = std::ranges::find_if(plan_.rewards, [&](const RewardStructure& structure) {
    return std::ranges::equal(structure.items, items, {}, meaning, meaning);
  });
  return found != plan_.rewards.end() ? std::optional(found - plan_.rewards.begin()) : std::nullopt;
}

std::span<const double> ExploredModel::rewards_of(const std::vector<logic::RewardItem>& items) const {
  return space_->rewards(find_structure(items).value());
}

std::span<const StateId> ExploredModel::first_states() const {
  return has_random_start() ? space_->matrix().successors(start_state) : std::span(&start_state, 1);
}

Bounds ExploredModel::value_at_start(std::span<const Bounds> values) const {
  Bounds hull{infinity, -infinity};
  for (const StateId state : first_states())
    hull = {std::min(hull.lower, values[state].lower), std::max(hull.upper, values[state].upper)};
  if (first_states().size() == 1) return hull;
  const SparseMatrix& matrix = space_->matrix();
  const Bounds mean = matrix.expectation(matrix.rows(start_state).front(), values.data());
  return intersection(hull, OutwardRounding(matrix.rounding_error())(mean));
}

}  // namespace assay::numeric
