#include "kernel/simulation/transition_evaluator.h"

#include <algorithm>
#include <ranges>

#include "kernel/ir/maximal_progress.h"
#include "kernel/support/errors.h"
#include "kernel/support/match.h"

namespace assay::simulation {

using ir::Choice;
using ir::Command;
using ir::MoveId;
using ir::Synchronization;

TransitionEvaluator::TransitionEvaluator(const ir::Model& model, const ir::GuardedCommands& commands)
    : model_(model),
      commands_(commands),
      evaluator_(model),
      transients_(model.variables_of(ir::Role::Transient)) {
  // The caller chooses the initial state. The methods below handle all other fields.
  const auto& [time, moves, choices, choice_actions, actions, nondeterministic_choices, derived_values,
               urgent, initial_states] = commands;
  require_maximal_progress_applied(time, nondeterministic_choices);
  moves_.resize(moves.size());
}

void TransitionEvaluator::set_state(ir::StateView state) {
  state_ = state;
  if (commands_.derived_values.empty()) return;
  with_derived_.assign(state.begin(), state.end());
  state_ = with_derived_;
  for (const auto& [id, value, span] : commands_.derived_values)
    with_derived_[index(id)] = evaluate_at(model_, value, state_, span);
}

void TransitionEvaluator::enter_state_for(MoveId move, ir::StateView state) {
  set_state(state);
  find_enabled(move);
  compute_weight(move);
}

// All guards are evaluated before any rate, because a rate may be undefined while another module blocks its
// action.
void TransitionEvaluator::enter_state(ir::StateView state) {
  set_state(state);
  for (const MoveId option : commands_.choices.parts) find_enabled(option);
  for (const MoveId option : commands_.choices.parts) compute_weight(option);
  options_ = alternatives_of(commands_.choices.parts);
  if (std::ranges::any_of(options_, &WeightedAlternative::enabled))
    check_total_weight(commands_.time, total_weight(options_));
}

bool TransitionEvaluator::find_enabled(MoveId move) {
  const auto count_enabled = [&](const std::vector<MoveId>& parts) {
    return std::ranges::count_if(parts, [&](MoveId part) { return find_enabled(part); });
  };
  const bool enabled = match(
      commands_[move],
      [&](const Command& command) { return evaluate_at(model_, command.guard, state_, command.span) != 0; },
      [&](const Choice& one) { return count_enabled(one.parts) > 0; },
      [&](const Synchronization& all) { return count_enabled(all.parts) == std::ssize(all.parts); });
  moves_[index(move)] = {enabled, 0};
  return enabled;
}

double TransitionEvaluator::compute_weight(MoveId move) {
  WeightedAlternative& alternative = moves_[index(move)];
  if (!alternative.enabled) return 0;
  alternative.weight = match(
      commands_[move],
      [&](const Command& command) {
        return is_continuous() ? total_weight(evaluator_.branch_weights(command, state_)) : 1;
      },
      [&](const Choice& one) {
        for (const MoveId part : one.parts) compute_weight(part);
        return total_weight(alternatives_of(one.parts));
      },
      [&](const Synchronization& all) {
        double product = 1;
        for (const MoveId part : all.parts) product *= compute_weight(part);
        return product;
      });
  return alternative.weight;
}

std::vector<WeightedAlternative> TransitionEvaluator::alternatives_of(
    const std::vector<MoveId>& parts) const {
  std::vector<WeightedAlternative> alternatives(parts.size());
  std::ranges::transform(parts, alternatives.begin(), [&](MoveId part) { return moves_[index(part)]; });
  return alternatives;
}

std::size_t TransitionEvaluator::choose(std::span<const WeightedAlternative> alternatives,
                                        RandomStream& stream) const {
  if (const std::optional<std::size_t> only = only_enabled(alternatives)) return *only;
  if (is_continuous()) return select_by_weight(alternatives, stream.uniform() * total_weight(alternatives));
  return select_by_weight(alternatives,
                          stream.uniform_below(static_cast<std::uint32_t>(total_weight(alternatives))));
}

TransitionEvaluator::Jump TransitionEvaluator::begin_jump(RandomStream& stream) const {
  ensure(std::ranges::any_of(options_, &WeightedAlternative::enabled),
         "a monitor let a run go on in a deadlock");
  const std::size_t option = is_continuous()
                                 ? select_by_weight(options_, stream.uniform() * total_weight(options_))
                                 : choose(options_, stream);
  const double delay = is_continuous() ? stream.exponential() / total_weight(options_) : 1;
  const bool is_urgent = commands_.urgent && evaluate_at(model_, *commands_.urgent, state_, {}) != 0;
  return {commands_.choices.parts[option], commands_.choice_actions[option], is_urgent ? 0 : delay};
}

void TransitionEvaluator::finish_jump(MoveId move, RandomStream& stream,
                                      std::vector<VariableValue>& changes) const {
  match(
      commands_[move], [&](const Command& command) { evaluator_.execute(command, state_, stream, changes); },
      [&](const Choice& one) {
        finish_jump(one.parts[choose(alternatives_of(one.parts), stream)], stream, changes);
      },
      [&](const Synchronization& all) {
        for (const MoveId part : all.parts) finish_jump(part, stream, changes);
      });
}

bool TransitionEvaluator::is_absorbing() const {
  return std::ranges::none_of(commands_.choices.parts,
                              [&](MoveId option) { return could_change_state(option); });
}

bool TransitionEvaluator::could_change_state(MoveId move) const {
  if (!moves_[index(move)].enabled) return false;
  const auto any_part = [&](const auto& group) {
    return std::ranges::any_of(group.parts, [&](MoveId part) { return could_change_state(part); });
  };
  return match(
      commands_[move], [&](const Choice& one) { return any_part(one); },
      [&](const Synchronization& all) { return any_part(all); },
      [&](const Command& command) { return evaluator_.could_change_state(command, state_); });
}

std::optional<ir::ActionId> TransitionEvaluator::complete_successor(std::span<ir::Value> successor) const {
  bool is_found = false;
  const auto check_successor = [&](ir::StateView state, double) {
    for (std::size_t i = 0; i < state.size(); ++i) {
      if (model_.variables[i].is_declared() && state[i] != successor[i]) return true;
    }
    std::ranges::copy(state, successor.begin());
    is_found = true;
    return false;
  };
  for (std::size_t i = 0; i < options_.size(); ++i) {
    if (!options_[i].enabled) continue;
    for_each_successor({commands_.choices.parts[i]}, check_successor);
    if (is_found) return commands_.choice_actions[i];
  }
  return std::nullopt;
}

bool TransitionEvaluator::for_each_successor(const std::vector<MoveId>& options,
                                             const SuccessorVisitor& visit) const {
  /// A partly built transition: the successor so far, and the moves that have not been applied yet.
  struct PartialTransition {
    ir::State state;
    std::vector<MoveId> pending;
    double weight;
  };
  std::vector<PartialTransition> stack;
  std::vector<VariableValue> changes;
  const auto fork = [&](const PartialTransition& from, const std::vector<MoveId>& choices) {
    for (const MoveId choice : std::views::reverse(choices)) {
      if (moves_[index(choice)].enabled) stack.emplace_back(from).pending.push_back(choice);
    }
  };
  if (options_.empty()) return true;
  PartialTransition first{
      {state_.begin(), state_.end()}, {}, is_continuous() ? 1 : 1 / total_weight(options_)};
  for (const ir::VarId id : transients_) first.state[index(id)] = model_[id].initial;
  fork(first, options);

  while (!stack.empty()) {
    PartialTransition partial = std::move(stack.back());
    stack.pop_back();
    if (partial.pending.empty()) {
      if (!visit(partial.state, partial.weight)) return false;
      continue;
    }
    const MoveId move = partial.pending.back();
    partial.pending.pop_back();
    if (const auto* command = std::get_if<Command>(&commands_[move]);
        command != nullptr &&
        !std::ranges::all_of(command->branches, std::ranges::empty, &ir::Branch::random_variables))
      return false;
    match(
        commands_[move], [&](const Choice& one) { fork(partial, one.parts); },
        [&](const Synchronization& all) {
          partial.pending.insert(partial.pending.end(), all.parts.rbegin(), all.parts.rend());
          stack.push_back(std::move(partial));
        },
        [&](const Command& command) {
          const std::span<const WeightedAlternative> alternatives =
              evaluator_.branch_weights(command, state_);
          for (std::size_t i = alternatives.size(); i-- > 0;) {
            if (!alternatives[i].enabled) continue;
            PartialTransition& taken = stack.emplace_back(partial);
            taken.weight *= alternatives[i].weight;
            changes.clear();
            evaluator_.apply(command.branches[i], state_, changes);
            for (const auto& [id, value] : changes) taken.state[index(id)] = value;
          }
        });
  }
  return true;
}

}  // namespace assay::simulation
