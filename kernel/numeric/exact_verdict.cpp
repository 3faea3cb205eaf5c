// The matrix of the engine has only rounded products of the model's numbers, so this explores the model
// again. Its limit on work is its own, so that a verdict does not depend on the turn in which it is found.

#include "kernel/numeric/exact_verdict.h"

#include <gmpxx.h>

#include <map>

#include "kernel/numeric/query_checker.h"
#include "kernel/numeric/short_numbers.h"
#include "kernel/support/match.h"

namespace assay::numeric {
namespace {

using Rational = mpq_class;
using Values = std::vector<Rational>;
using logic::Formula;

struct GivesUp : std::exception {};

void require(bool condition) {
  if (!condition) throw GivesUp();
}

/// Counts work in units of about a nanosecond.
class WorkLimit {
 public:
  void spend(double work) { require((spent_ += work) < 5e8); }
  /// Adds a product to a sum. The time for that grows with the length of the numbers.
  void add_product(Rational& sum, const Rational& a, const Rational& b) {
    sum += a * b;
    const auto words = static_cast<double>(mpz_size(sum.get_num_mpz_t()) + mpz_size(sum.get_den_mpz_t()));
    spend(words * (150 + words));
  }

 private:
  double spent_ = 0;
};

Rational recover(double value) {
  const std::optional<ShortFraction> fraction = as_short_fraction(value);
  if (!fraction) throw GivesUp();
  return {fraction->numerator, fraction->denominator};
}

/// The expected reward of one choice, and the probability of each successor.
struct Row {
  Rational reward;
  std::map<std::size_t, Rational> entries;
};

/// The rows of each state. State 0 is the initial one, and a terminal state has none.
using Matrix = std::vector<std::vector<Row>>;

class Explorer {
 public:
  Explorer(const ir::Model& model, std::span<const logic::RewardItem> rewards, WorkLimit& work)
      : model_(model), pool_(model.expressions), commands_(model.commands()), rewards_(rewards), work_(work) {
    require(!commands_.urgent && model.variables_of(ir::Role::Transient).empty());
    require(commands_.time == ir::Time::Discrete || commands_.nondeterministic_choices == 0);
    require(std::ranges::none_of(rewards, &logic::RewardItem::is_on_arrival));
  }

  /// Expands the states in which `is_terminal` is false, up to `max_depth` steps from the start.
  Matrix explore(ir::ExprId is_terminal, double max_depth) {
    Matrix matrix;
    number_of(model_.initial_state());
    for (std::size_t depth = 0; matrix.size() < states_.size(); ++depth) {
      for (const std::size_t end = states_.size(); matrix.size() < end;) {
        state_ = states_[matrix.size()];
        const bool is_expanded = static_cast<double>(depth) < max_depth && !holds(is_terminal);
        matrix.push_back(is_expanded ? rows() : std::vector<Row>());
      }
    }
    return matrix;
  }

  /// Returns 1 for each explored state where the condition holds, and 0 for the others.
  Values indicator(ir::ExprId condition) const {
    Values values;
    for (const ir::State* state : states_) values.emplace_back(evaluate(pool_, condition, *state));
    return values;
  }

 private:
  struct Outcome {
    Rational weight;
    ir::State target;
  };
  using Outcomes = std::vector<Outcome>;

  std::size_t number_of(const ir::State& state) {
    const auto [entry, is_new] = numbers_.try_emplace(state, states_.size());
    if (is_new) states_.push_back(&entry->first);
    return entry->second;
  }

  double rounded(ir::ExprId id) {
    work_.spend(20 * pool_[id].size);
    return evaluate(pool_, id, *state_);
  }
  bool holds(ir::ExprId condition) { return rounded(condition) != 0; }

  Rational exact(ir::ExprId id) {
    if (pool_[id].type != ir::Type::Real) return rounded(id);
    work_.spend(200);
    if (const std::optional<double> value = pool_.constant_value(id)) {
      const auto [known, is_new] = constants_.try_emplace(id);
      if (is_new) known->second = recover(*value);
      return known->second;
    }
    const auto& node = pool_[id].node;
    if (const auto* const select = std::get_if<ir::Select>(&node))
      return exact(holds(select->condition) ? select->yes : select->no);
    if (const auto* const binary = std::get_if<ir::Binary>(&node))
      return combine(binary->op, exact(binary->lhs), exact(binary->rhs));
    const auto* const unary = std::get_if<ir::Unary>(&node);
    if (unary != nullptr && unary->op == ir::UnaryOp::ToReal) return exact(unary->operand);
    if (unary != nullptr && unary->op == ir::UnaryOp::Negate) return -exact(unary->operand);
    throw GivesUp();
  }

  static Rational combine(ir::BinaryOp op, const Rational& a, const Rational& b) {
    if (op == ir::BinaryOp::Add) return a + b;
    if (op == ir::BinaryOp::Subtract) return a - b;
    if (op == ir::BinaryOp::Multiply) return a * b;
    if (op == ir::BinaryOp::Min) return std::min(a, b);
    if (op == ir::BinaryOp::Max) return std::max(a, b);
    require(op == ir::BinaryOp::Divide && b != 0);
    return a / b;
  }

  Rational reward_of(std::optional<ir::ActionId> action) {
    Rational sum;
    for (const logic::RewardItem& item : rewards_) {
      if (item.action == action && holds(item.guard)) sum += exact(item.value);
    }
    require(sum >= 0);
    return sum;
  }

  bool is_enabled(ir::MoveId move) {
    const auto is_part_enabled = [&](ir::MoveId part) { return is_enabled(part); };
    return match(
        commands_[move], [&](const ir::Command& command) { return holds(command.guard); },
        [&](const ir::Choice& one) { return std::ranges::any_of(one.parts, is_part_enabled); },
        [&](const ir::Synchronization& all) { return std::ranges::all_of(all.parts, is_part_enabled); });
  }

  /// Continues each outcome with each branch of the command.
  Outcomes branch_out(const Outcomes& so_far, const ir::Command& command) {
    Outcomes outcomes;
    Rational total;
    for (const ir::Branch& branch : command.branches) {
      const Rational weight = exact(branch.weight);
      // The engine must have explored the same graph.
      require(weight >= 0 && (weight > 0) == (rounded(branch.weight) > 0) && branch.random_variables.empty());
      if (weight == 0) continue;
      total += weight;
      for (const Outcome& before : so_far) {
        work_.spend(2000 + 50 * static_cast<double>(state_->size()));
        Outcome& after = outcomes.emplace_back(Outcome{before.weight * weight, before.target});
        for (const auto& [id, value, span] : branch.update)
          require(model_[id].range.contains(after.target[index(id)] = rounded(value)));
      }
    }
    require(commands_.time == ir::Time::Discrete ? total == 1 : total > 0);
    return outcomes;
  }

  /// Continues each combination of commands with each enabled one of the move.
  std::vector<Outcomes> combine(std::vector<Outcomes> so_far, ir::MoveId move) {
    if (!is_enabled(move)) return {};
    match(
        commands_[move],
        [&](const ir::Command& command) {
          for (Outcomes& outcomes : so_far) outcomes = branch_out(outcomes, command);
        },
        [&](const ir::Choice& one) {
          const std::vector<Outcomes> start = std::exchange(so_far, {});
          for (const ir::MoveId part : one.parts)
            std::ranges::move(combine(start, part), std::back_inserter(so_far));
        },
        [&](const ir::Synchronization& all) {
          for (const ir::MoveId part : all.parts) so_far = combine(std::move(so_far), part);
        });
    return so_far;
  }

  /// Each combination that a scheduler may choose is a row. All the others share one.
  std::vector<Row> rows() {
    const bool is_continuous = commands_.time == ir::Time::Continuous;
    const std::vector<Outcomes> start{{{1, *state_}}};
    std::vector<Row> rows;
    for (std::size_t i = 0; i < commands_.choices.parts.size(); ++i) {
      const bool is_chosen = i < commands_.nondeterministic_choices;
      for (const Outcomes& outcomes : combine(start, commands_.choices.parts[i])) {
        Row& row = is_chosen || rows.empty() ? rows.emplace_back() : rows.back();
        const Rational reward = reward_of(commands_.choice_actions[i]);
        for (const auto& [weight, target] : outcomes) {
          row.entries[number_of(target)] += weight;
          row.reward += weight * reward;
        }
      }
    }
    if (rows.empty()) rows.push_back({0, {{number_of(*state_), 1}}});
    const Rational state_reward = reward_of(std::nullopt);
    for (Row& row : rows) {
      Rational total;
      for (const auto& [target, weight] : row.entries) total += weight;
      for (auto& [target, weight] : row.entries) weight /= total;
      row.reward = row.reward / total + state_reward / (is_continuous ? total : 1);
    }
    return rows;
  }

  const ir::Model& model_;
  const ir::ExprPool& pool_;
  const ir::GuardedCommands& commands_;
  std::span<const logic::RewardItem> rewards_;
  WorkLimit& work_;
  std::map<ir::ExprId, Rational> constants_;
  std::map<ir::State, std::size_t> numbers_;
  std::vector<const ir::State*> states_;
  const ir::State* state_ = nullptr;  // The one that is being expanded.
};

/// Computes the optimal expectation of the rewards, plus the payoff of the state in which a run ends.
class Optimiser {
 public:
  Optimiser(Matrix matrix, Values payoffs, bool is_maximum, WorkLimit& work)
      : matrix_(std::move(matrix)), values_(std::move(payoffs)), is_maximum_(is_maximum), work_(work) {}

  /// Backward induction.
  Rational within(double steps) {
    for (; steps >= 1; --steps) {
      Values next = values_;
      work_.spend(100 * static_cast<double>(next.size()));
      for (std::size_t state = 0; state < matrix_.size(); ++state) {
        if (!matrix_[state].empty()) next[state] = best_row(state, 0).second;
      }
      values_ = std::move(next);
    }
    return values_.front();
  }

  /// Policy iteration. A run that never ends has the probability 0 or an infinite reward. A policy with an
  /// infinite reward is given up on, since rows cannot be compared under it.
  Rational without_bound(bool is_probability) {
    if (is_probability && !is_maximum_) end_where_payoff_can_be_avoided();
    std::vector<std::size_t> policy(matrix_.size());
    for (bool has_changed = true; std::exchange(has_changed, false);) {
      evaluate(policy, is_probability);
      for (std::size_t state = 0; state < matrix_.size(); ++state) {
        if (matrix_[state].size() < 2) continue;
        const std::size_t best = best_row(state, policy[state]).first;
        has_changed = std::exchange(policy[state], best) != best || has_changed;
      }
    }
    return values_.front();
  }

 private:
  Rational value_of(const Row& row) {
    Rational sum = row.reward;
    for (const auto& [target, probability] : row.entries)
      work_.add_product(sum, probability, values_[target]);
    return sum;
  }

  /// Returns the number and the value of the best row. `current` wins a tie.
  std::pair<std::size_t, Rational> best_row(std::size_t state, std::size_t current) {
    std::pair best(current, value_of(matrix_[state][current]));
    for (std::size_t row = 0; row < matrix_[state].size(); ++row) {
      if (row == current) continue;
      const Rational value = value_of(matrix_[state][row]);
      if (is_maximum_ ? value > best.second : value < best.second) best = {row, value};
    }
    return best;
  }

  /// Staying in an end component would look no better than the value so far, so the graph must find those.
  void end_where_payoff_can_be_avoided() {
    std::vector<bool> has_chance;
    for (const Rational& payoff : values_) has_chance.push_back(payoff > 0);
    const auto gives_chance = [&](const Row& row) {
      work_.spend(20 * static_cast<double>(row.entries.size()));
      return std::ranges::any_of(row.entries,
                                 [&](const auto& entry) -> bool { return has_chance[entry.first]; });
    };
    for (bool has_changed = true; std::exchange(has_changed, false);) {
      for (std::size_t state = matrix_.size(); state-- > 0;) {
        if (!has_chance[state] && !matrix_[state].empty() &&
            std::ranges::all_of(matrix_[state], gives_chance))
          has_chance[state] = has_changed = true;
      }
    }
    for (std::size_t state = 0; state < matrix_.size(); ++state) {
      if (!has_chance[state]) matrix_[state].clear();
    }
  }

  /// Gaussian elimination from the last state down, after which each row refers only to earlier states.
  void evaluate(const std::vector<std::size_t>& policy, bool may_stay_for_ever) {
    std::vector<Row> rows(matrix_.size());
    for (std::size_t state = matrix_.size(); state-- > 0;) {
      Row& row = rows[state] = matrix_[state].empty() ? Row{values_[state]} : matrix_[state][policy[state]];
      while (!row.entries.empty() && row.entries.rbegin()->first > state) {
        const auto later = row.entries.extract(std::prev(row.entries.end()));
        work_.add_product(row.reward, later.mapped(), rows[later.key()].reward);
        for (const auto& [target, probability] : rows[later.key()].entries)
          work_.add_product(row.entries[target], later.mapped(), probability);
      }
      const auto self_loop = row.entries.extract(state);
      if (self_loop.empty()) continue;
      const Rational leaves = 1 - self_loop.mapped();
      require(leaves != 0 || may_stay_for_ever);
      if (leaves == 0) continue;
      row.reward /= leaves;
      for (auto& [target, probability] : row.entries) probability /= leaves;
    }
    for (std::size_t state = 0; state < matrix_.size(); ++state) values_[state] = value_of(rows[state]);
  }

  Matrix matrix_;
  Values values_;
  bool is_maximum_;
  WorkLimit& work_;
};

Rational probability_of(const Formula& formula, ir::Model& model, bool is_maximum, WorkLimit& work) {
  if (formula->kind == Formula::Kind::Not)
    return 1 - probability_of(formula->operands[0], model, !is_maximum, work);
  ir::ExprPool& pool = model.expressions;
  const bool is_next = formula->kind == Formula::Kind::Next;
  const logic::Window& window = formula->window;
  require((is_next || formula->kind == Formula::Kind::Until) && !formula->operands.front()->is_temporal &&
          !formula->operands.back()->is_temporal && window.earliest == 0 &&
          (window.latest == infinity || model.time() == ir::Time::Discrete));
  const ir::ExprId goal = condition_of(pool, formula->operands.back());
  const ir::ExprId ends = is_next
                              ? pool.boolean(false)
                              : pool.either(goal, pool.negation(condition_of(pool, formula->operands[0])));
  const double steps = is_next ? 1 : window.latest;
  Explorer explorer(model, {}, work);
  Matrix matrix = explorer.explore(ends, steps);
  Optimiser optimiser(std::move(matrix), explorer.indicator(goal), is_maximum, work);
  return steps < infinity ? optimiser.within(steps) : optimiser.without_bound(true);
}

Rational expectation_of(const logic::RewardQuery& query, ir::Model& model, bool is_maximum, WorkLimit& work) {
  const auto optimiser = [&](ir::ExprId ends, double steps) {
    Matrix matrix = Explorer(model, query.items, work).explore(ends, steps);
    Values payoffs(matrix.size());
    return Optimiser(std::move(matrix), std::move(payoffs), is_maximum, work);
  };
  if (const auto* const reach = std::get_if<logic::ReachabilityReward>(&query.kind))
    return optimiser(reach->goal, infinity).without_bound(false);
  const auto* const cumulative = std::get_if<logic::CumulativeReward>(&query.kind);
  if (cumulative == nullptr || model.time() != ir::Time::Discrete) throw GivesUp();
  return optimiser(model.expressions.boolean(false), cumulative->time).within(cumulative->time);
}

}  // namespace

bool is_near_tie(const Question& question, const Solution& solution) {
  const std::optional<Threshold>& threshold = question.query.threshold;
  if (!threshold || !solution.is_final || solution.bounds.upper == infinity) return false;
  const double bound = threshold->bound;
  const bool is_qualitative = bound == 0 || (bound == 1 && is_probability(question.query));
  // A difference such as 1 - 0.9999 has lost digits before the engine sees it, which the bounds do not show.
  constexpr double margin = 1e-9;
  return !(is_qualitative && solution.holds) && solution.bounds.lower * (1 - margin) <= bound &&
         bound <= solution.bounds.upper * (1 + margin);
}

std::optional<bool> exact_verdict(const ir::Model& model, const Question& question) try {
  const logic::Query& query = question.query;
  if (!query.threshold || model.tick() || question.horizon || needs_solver(query) ||
      !query.reward_bounds.empty() || !query.history.advance.empty() ||
      !has_only_short_fractions(model.expressions))
    return std::nullopt;
  ir::Model copy = model;
  WorkLimit work;
  const bool is_maximum = question.optimum != Optimum::Minimum;
  const auto* const formula = std::get_if<Formula>(&query.subject);
  const Rational value = formula != nullptr ? probability_of(*formula, copy, is_maximum, work)
                                            : expectation_of(std::get<logic::RewardQuery>(query.subject),
                                                             copy, is_maximum, work);
  Threshold on_difference = *query.threshold;
  const int difference = cmp(value, recover(std::exchange(on_difference.bound, 0)));
  return on_difference.is_satisfied_by(difference);
} catch (const GivesUp&) {
  return std::nullopt;
} catch (const ir::EvaluationError&) {
  return std::nullopt;
}

}  // namespace assay::numeric
