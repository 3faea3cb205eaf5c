#include "kernel/numeric/rational_exploration.h"

#include <algorithm>
#include <utility>

#include "kernel/ir/model.h"
#include "kernel/numeric/short_numbers.h"
#include "kernel/support/match.h"

namespace assay::numeric::rational {
namespace {

class Explorer {
 public:
  Explorer(const ir::Model& model, std::span<const logic::RewardItem> rewards, WorkLimit& work)
      : model_(model), pool_(model.expressions), commands_(model.commands()), rewards_(rewards), work_(work) {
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
        work_.spend(work_per_transition + 50 * static_cast<double>(state_->size()));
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

}  // namespace

Rational recover(double value) {
  const std::optional<ShortFraction> fraction = as_short_fraction(value);
  if (!fraction) throw GivesUp();
  return {fraction->numerator, fraction->denominator};
}

bool can_explore(const ir::Model& model) {
  return match(
      model.behaviour, [](const ir::Script&) { return false; },
      [&](const ir::GuardedCommands& commands) {
        const auto& [time, moves, choices, choice_actions, actions, nondeterministic_choices, derived_values,
                     urgent, initial_states] = commands;
        const bool has_immediate_moves = time == ir::Time::Continuous && nondeterministic_choices > 0;
        return !has_immediate_moves && derived_values.empty() && !urgent && initial_states.empty() &&
               model.variables_of(ir::Role::Transient).empty();
      });
}

Explored explore(const ir::Model& model, const Objective& objective, WorkLimit& work) {
  Explorer explorer(model, objective.rewards, work);
  Matrix matrix = explorer.explore(objective.is_terminal, objective.max_steps);
  return {std::move(matrix), explorer.indicator(objective.has_payoff)};
}

}  // namespace assay::numeric::rational
