#include "kernel/smc/methods/partial_order_reduction.h"

#include <algorithm>
#include <set>

#include "kernel/ir/definedness.h"
#include "kernel/smc/methods/model_rewriting.h"
#include "kernel/support/match.h"

namespace assay::methods {
namespace {

using ir::BinaryOp;
using ir::ExprId;
using ir::MoveId;
using VariableSet = std::set<ir::VarId>;

/// The analysis compares all pairs of combinations.
constexpr std::size_t max_combinations = 2048;
constexpr std::size_t max_combinations_of_move = 256;
/// The condition of a safe move grows with its obstacles, and each step of a run evaluates it.
constexpr std::size_t max_obstacles_of_move = 64;

bool intersect(const VariableSet& a, const VariableSet& b) {
  return std::ranges::any_of(a, [&](ir::VarId id) { return b.contains(id); });
}

/// Lists the sets of commands that can make up the move. Returns nothing if there are too many.
std::optional<std::vector<std::vector<MoveId>>> multiply_out(const ir::GuardedCommands& commands,
                                                             MoveId move) {
  using List = std::vector<std::vector<MoveId>>;
  return match(
      commands[move], [&](const ir::Command&) -> std::optional<List> { return List{{move}}; },
      [&](const ir::Choice& choice) -> std::optional<List> {
        List sum;
        for (const MoveId part : choice.parts) {
          const std::optional<List> terms = multiply_out(commands, part);
          if (!terms) return std::nullopt;
          sum.insert(sum.end(), terms->begin(), terms->end());
        }
        return sum;
      },
      [&](const ir::Synchronization& synchronization) -> std::optional<List> {
        List product(1);
        for (const MoveId part : synchronization.parts) {
          const std::optional<List> factors = multiply_out(commands, part);
          if (!factors || product.size() * factors->size() > max_combinations_of_move) return std::nullopt;
          for (const std::vector<MoveId>& start : std::exchange(product, {})) {
            for (const std::vector<MoveId>& factor : *factors) {
              std::vector<MoveId>& longer = product.emplace_back(start);
              longer.insert(longer.end(), factor.begin(), factor.end());
            }
          }
        }
        return product;
      });
}

/// One choice of a scheduler: commands that are taken together. A move with too many of them is kept as a
/// whole, and is never safe.
struct Combination {
  std::vector<MoveId> parts;
  ir::ActionId action;
  bool is_whole_move;
  ExprId guard;
  ir::AbstractState states;   ///< Where it may be enabled.
  VariableSet written, used;  ///< It uses the variables that it reads or writes.
};

class SafeMoveAnalysis {
 public:
  explicit SafeMoveAnalysis(ir::Model& model)
      : model_(model), pool_(model.expressions), commands_(model.commands()) {
    // A move with a rate is left out: by maximal progress, it cannot come before an enabled immediate one.
    for (std::size_t i = 0; i < commands_.nondeterministic_choices && !is_too_large(); ++i) {
      const MoveId option = commands_.choices.parts[i];
      const auto all = multiply_out(commands_, option);
      for (const std::vector<MoveId>& parts : all.value_or(std::vector<std::vector<MoveId>>{{option}}))
        add_combination(parts, commands_.choice_actions[i], !all);
    }
    for (const MoveId move : commands_under(commands_, commands_.choices.parts)) {
      const ExprId guard = command(move).guard;
      if (!pool_[guard].range.may_fail) continue;
      for (const ir::VarId id : pool_.variables_read({guard})) read_by_fallible_guards_.insert(id);
    }
  }

  const std::vector<Combination>& combinations() const { return combinations_; }

  /// Returns a condition under which the combination is enabled and safe, if it finds one.
  std::optional<ExprId> safety_of(const Combination& move, const Visibility& visibility) {
    // A guard might fail only in a state that the reduction skips, which would hide an error of the model.
    if (is_too_large() || reads_transient_ || move.is_whole_move || move.parts.empty() ||
        pool_[move.guard].range.may_fail || intersect(move.written, read_by_fallible_guards_) ||
        !visibility.is_harmless(move.parts, move.action, move.states))
      return std::nullopt;
    std::set<ExprId> obstacles;
    for (const Combination& other : combinations_) {
      if (&other == &move || are_independent(move, other) || are_exclusive(move, other)) continue;
      const ExprId obstacle = lasting_part_of_guard(other, move.used);
      if (pool_.constant_value(obstacle) == 1) return std::nullopt;
      obstacles.insert(obstacle);
      if (obstacles.size() > max_obstacles_of_move) return std::nullopt;
    }
    const ExprId is_hindered = pool_.any_of(std::vector(obstacles.begin(), obstacles.end()));
    const ExprId is_safe =
        pool_.all_of(std::array{move.guard, pool_.negation(is_hindered), changes_state(move)});
    return pool_.constant_value(is_safe) != 0 ? std::optional(is_safe) : std::nullopt;
  }

 private:
  const ir::Command& command(MoveId move) const { return std::get<ir::Command>(commands_[move]); }
  bool is_too_large() const { return combinations_.size() > max_combinations; }

  void add_combination(const std::vector<MoveId>& parts, ir::ActionId action, bool is_whole_move) {
    Combination added{parts, action, is_whole_move, pool_.boolean(true), ir::AbstractState(model_)};
    for (const MoveId part : parts) {
      added.guard = pool_.both(added.guard, enabling_condition(pool_, commands_, part));
      added.states.assume_enabled(commands_, part);
    }
    if (added.states.is_empty()) return;
    std::vector<ExprId> evaluated{added.guard};
    VariableSet drawn;
    for (const MoveId move : commands_under(commands_, parts)) {
      for (const ir::Branch& branch : command(move).branches) {
        evaluated.push_back(branch.weight);
        drawn.insert(branch.random_variables.begin(), branch.random_variables.end());
        for (const ir::Assignment& assignment : branch.update) {
          evaluated.push_back(assignment.value);
          added.written.insert(assignment.variable);
        }
      }
    }
    added.used = added.written;
    for (const ir::VarId id : pool_.variables_read(evaluated)) {
      reads_transient_ = reads_transient_ || model_[id].role == ir::Role::Transient;
      if (!drawn.contains(id)) added.used.insert(id);
    }
    combinations_.push_back(std::move(added));
  }

  static bool are_independent(const Combination& a, const Combination& b) {
    return !intersect(a.written, b.used) && !intersect(b.written, a.used);
  }

  /// While only independent moves are taken, `move` stays enabled. So a move that it excludes stays disabled.
  bool are_exclusive(const Combination& move, const Combination& other) const {
    ir::AbstractState both = move.states;
    for (const MoveId part : other.parts) both.assume_enabled(commands_, part);
    return both.is_empty();
  }

  /// Returns the conjuncts of the guard that read only the `frozen` variables, which no independent move
  /// writes. If they are false now, the move stays disabled.
  ExprId lasting_part_of_guard(const Combination& move, const VariableSet& frozen) {
    std::vector<std::pair<ExprId, bool>> parts;
    for_each_implied_part(pool_, move.guard, true, [&](ExprId part, bool holds) {
      if (!pool_[part].range.may_fail && std::ranges::includes(frozen, pool_.variables_read({part})))
        parts.emplace_back(part, holds);
    });
    ExprId all = pool_.boolean(true);
    for (const auto& [part, holds] : parts) all = pool_.both(all, holds ? part : pool_.negation(part));
    return all;
  }

  /// As in the simulators, a move that fails counts as a change.
  ExprId changes_state(const Combination& move) {
    std::vector<ExprId> cases;
    for (const MoveId part : move.parts) {
      for (const ir::Branch& branch : command(part).branches) {
        ExprId changes = pool_.boolean(true);
        if (!always_changes_state(model_, move.guard, branch, move.states)) {
          std::vector<ExprId> differences;
          differences.reserve(branch.update.size());
          for (const ir::Assignment& assignment : branch.update)
            differences.push_back(
                pool_.binary(BinaryOp::NotEqual, model_.read(assignment.variable), assignment.value));
          changes = pool_.any_of(differences);
        }
        cases.push_back(pool_.both(pool_.binary(BinaryOp::Less, pool_.real(0), branch.weight), changes));
      }
    }
    return true_or_undefined(pool_, pool_.any_of(cases));
  }

  ir::Model& model_;
  ir::ExprPool& pool_;
  const ir::GuardedCommands& commands_;
  std::vector<Combination> combinations_;
  VariableSet read_by_fallible_guards_;
  bool reads_transient_ = false;  // Every jump resets those, so no two moves are independent.
};

/// Adds a copy of the combination that is enabled where `guard` holds, which implies its own guards.
MoveId add_copy(ir::GuardedCommands& commands, const Combination& combination, ExprId guard) {
  ir::Synchronization copy;
  for (const MoveId part : combination.parts) {
    ir::Command command = std::get<ir::Command>(commands[part]);
    if (copy.parts.empty()) command.guard = guard;
    copy.parts.push_back(commands.add(std::move(command)));
  }
  return copy.parts.size() == 1 ? copy.parts.front() : commands.add(std::move(copy));
}

}  // namespace

// All the safe moves of a state stay enabled, so that chance can lead a run out of a cycle of one of them.
ExprId prefer_safe_moves(ir::Model& model, const Visibility& visibility) {
  ir::ExprPool& pool = model.expressions;
  ir::GuardedCommands& commands = model.commands();
  auto& [time, moves, choices, choice_actions, actions, nondeterministic_choices, derived_values, urgent,
         initial_states] = commands;
  const bool has_unscheduled_steps =
      time == ir::Time::Discrete && nondeterministic_choices < choices.parts.size();
  if (has_unscheduled_steps || urgent || !derived_values.empty()) return pool.boolean(false);

  SafeMoveAnalysis analysis(model);
  std::vector<ExprId> conditions;
  std::vector<MoveId> copies;
  std::vector<ir::ActionId> copied_actions;
  for (const Combination& combination : analysis.combinations()) {
    const std::optional<ExprId> is_safe = analysis.safety_of(combination, visibility);
    if (!is_safe) continue;
    conditions.push_back(*is_safe);
    copies.push_back(add_copy(commands, combination, *is_safe));
    copied_actions.push_back(combination.action);
  }
  const ExprId has_safe_move = pool.any_of(conditions);
  if (copies.empty()) return has_safe_move;

  const ExprId is_unreduced = add_derived_value(model, commands, pool.negation(has_safe_move));
  for (MoveId& option : std::span(choices.parts).first(nondeterministic_choices))
    option = synchronize_with_gate(commands, option, is_unreduced, {pool.real(1)});
  choices.parts.insert(choices.parts.begin(), copies.begin(), copies.end());
  choice_actions.insert(choice_actions.begin(), copied_actions.begin(), copied_actions.end());
  nondeterministic_choices += copies.size();
  return has_safe_move;
}

}  // namespace assay::methods
