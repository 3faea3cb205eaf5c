#include "kernel/simulation/jit/transition_emitter.h"

#include <algorithm>

#include "kernel/ir/interval_evaluator.h"
#include "kernel/ir/maximal_progress.h"
#include "kernel/support/match.h"

namespace assay::jit {
namespace {

using ir::Choice;
using ir::Command;
using ir::MoveId;
using ir::Synchronization;
using ir::Type;

/// Returns an upper bound on the number of combinations of commands that can be enabled at once.
double max_combinations(const ir::GuardedCommands& commands, const ir::Move& move) {
  double most = std::holds_alternative<Choice>(move) ? 0 : 1;
  match(
      move, [](const Command&) {},
      [&](const Choice& one) {
        for (const MoveId part : one.parts) most += max_combinations(commands, commands[part]);
      },
      [&](const Synchronization& all) {
        for (const MoveId part : all.parts) most *= max_combinations(commands, commands[part]);
      });
  return most;
}

/// With more commands, the basic blocks of a step would be too long to compile quickly.
constexpr std::size_t max_commands_without_branches = 64;

}  // namespace

TransitionEmitter::TransitionEmitter(const ir::GuardedCommands& commands, LaneContext& lanes,
                                     LaneRandomStream& stream, SimdVector live, ir::AbstractState known)
    : lanes_(lanes),
      stream_(stream),
      model_(lanes.model()),
      commands_(commands),
      known_(std::move(known)),
      weight_type_(is_continuous() || max_combinations(commands_, commands_.choices) > ir::max_int
                       ? Type::Real
                       : Type::Int),
      are_exclusive_(weight_type_ == Type::Int &&
                     are_mutually_exclusive(commands_, commands_.choices.parts, known_)),
      moves_(commands_.moves.size(), {lanes.builder().never(), lanes.builder().constant(weight_type_, 1)}),
      non_absorbing_(lanes.builder().never()),
      action_(lanes.builder().constant(Type::Int, ir::silent_action)),
      taken_options_(lanes.builder()) {
  // The actions and `urgent` are handled when the jump begins.
  const auto& [time, moves, choices, choice_actions, actions, nondeterministic_choices, derived_values,
               urgent, initial_states] = commands;
  require_maximal_progress_applied(time, nondeterministic_choices);
  ir::require_one_initial_state(initial_states);
  for (const auto& [id, value, span] : derived_values)
    lanes_.set(id, select(live, lanes_.evaluate(value, live), lanes_.get(id)));
  updates_.emplace(lanes, stream, live);

  for (std::size_t i = 0; const MoveId option : choices.parts) {
    const SimdVector enabled = find_enabled(option, live);
    compute_weight(option, live);
    const SimdVector changes = could_change_state(option);
    all_commands_change_state_ = all_commands_change_state_ && changes.value() == enabled.value();
    non_absorbing_ = non_absorbing_ || changes;
    if (are_exclusive_) take_option(i++, enabled);
    if (!are_exclusive_ && !is_continuous()) taken_options_.push_back(enabled);
  }
  if (!are_exclusive_) non_absorbing_ = live && non_absorbing_;
  options_ = alternatives_of(choices.parts);
  if (options_.empty() || weight_type_ == Type::Int) return;

  const SimdVector sum = total_weight(options_);
  const ir::Range possible = range_of_sum(choices.parts);
  const double most = is_continuous() ? ir::max_real : ir::max_int;
  if (possible.high > most / 2) lanes_.request_fallback(live && !(sum <= most));
  if (possible.low < ir::min_total_rate) {
    lanes_.request_fallback(live && any_enabled(options_) && sum < ir::min_total_rate);
  } else if (all_commands_change_state_) {
    non_absorbing_ = live && sum > 0;
  }
}

const ir::AbstractState& TransitionEmitter::where_enabled(MoveId command) {
  const auto [entry, is_new] = where_enabled_.try_emplace(command, known_);
  if (is_new) entry->second.assume(command_of(command).guard);
  return entry->second;
}

/// Bounds the move's weight in the lanes where it is enabled and that need no fallback.
ir::Range TransitionEmitter::range_of_weight(MoveId move) {
  return match(
      commands_[move], [&](const Choice& one) { return range_of_sum(one.parts); },
      [&](const Synchronization& all) {
        ir::Range product{1, 1};
        for (const MoveId part : all.parts) {
          const ir::Range factor = range_of_weight(part);
          product = {product.low * factor.low, product.high * std::max(factor.high, 1.0)};
        }
        return product;
      },
      [&](const Command& command) {
        if (!is_continuous()) return ir::Range{1, 1};
        ir::Range sum{0, 0};
        for (const ir::Branch& branch : command.branches) {
          const ir::Range rate = where_enabled(move).range_of(branch.weight);
          sum = {std::max(sum.low, rate.low), sum.high + std::max(rate.high, 0.0)};
        }
        return sum;
      });
}

ir::Range TransitionEmitter::range_of_sum(const std::vector<MoveId>& parts) {
  ir::Range sum{1, 0};
  for (const MoveId part : parts) {
    if (moves_[index(part)].enabled.is_never()) continue;
    const ir::Range term = range_of_weight(part);
    sum = {std::min(sum.low, term.low), sum.high + term.high};
  }
  return sum;
}

SimdVector TransitionEmitter::find_enabled(MoveId move, SimdVector live) {
  SimdVector enabled =
      lanes_.builder().constant(Type::Bool, std::holds_alternative<Synchronization>(commands_[move]) ? 1 : 0);
  if (are_exclusive_) enabled = enabled && live;
  match(
      commands_[move],
      [&](const Command& command) {
        enabled = lanes_.evaluate(command.guard, live);
        if (are_exclusive_) enabled = lanes_.filter_lanes(live, command.guard);
      },
      [&](const Choice& one) {
        for (const MoveId part : one.parts) enabled = enabled || find_enabled(part, live);
      },
      [&](const Synchronization& all) {
        for (const MoveId part : all.parts) enabled = enabled && find_enabled(part, live);
      });
  return moves_[index(move)].enabled = enabled;
}

void TransitionEmitter::compute_weight(MoveId move, SimdVector reached) {
  LaneAlternative& alternative = moves_[index(move)];
  if (alternative.enabled.is_never()) return;
  reached = reached && alternative.enabled;
  match(
      commands_[move],
      [&](const Command&) {
        if (!is_continuous()) return;
        const auto [branches, invalid] = branch_weights(move);
        lanes_.request_fallback(reached && invalid);
        alternative.weight = branches.size() == 1 ? branches.front().weight : total_weight(branches);
      },
      [&](const Choice& one) {
        for (const MoveId part : one.parts) compute_weight(part, reached);
        alternative.weight = total_weight(alternatives_of(one.parts));
      },
      [&](const Synchronization& all) {
        for (const MoveId part : all.parts) {
          compute_weight(part, reached);
          alternative.weight = alternative.weight * moves_[index(part)].weight;
        }
      });
}

LaneAlternatives TransitionEmitter::alternatives_of(const std::vector<MoveId>& parts) const {
  LaneAlternatives alternatives(parts.size());
  std::ranges::transform(parts, alternatives.begin(), [&](MoveId part) { return moves_[index(part)]; });
  return alternatives;
}

TransitionEmitter::BranchWeights TransitionEmitter::branch_weights(MoveId command) {
  BranchWeights result{.invalid = lanes_.builder().never()};
  SimdVector sum;
  for (const ir::Branch& branch : command_of(command).branches) {
    const ir::Range range = where_enabled(command).range_of(branch.weight);
    const auto [weight, fails] = lanes_.try_evaluate(branch.weight);
    result.invalid = result.invalid || fails;
    if (range.low < 0) result.invalid = result.invalid || !(weight >= 0);
    // In discrete time, the check of the sum catches an infinite weight.
    if (is_continuous() && !range.is_finite()) result.invalid = result.invalid || weight > ir::max_real;
    sum = result.branches.empty() ? weight : sum + weight;
    result.branches.push_back({range.low > 0 ? !lanes_.builder().never() : weight > 0, weight});
  }
  result.invalid =
      result.invalid || (is_continuous() ? !any_enabled(result.branches) : abs(sum - 1) > ir::sum_tolerance);
  return result;
}

SimdVector TransitionEmitter::could_change_state(MoveId move) {
  const SimdVector enabled = moves_[index(move)].enabled;
  if (enabled.is_never()) return enabled;
  const auto any_part = [&](const std::vector<MoveId>& parts, bool are_all_taken) {
    SimdVector changes = lanes_.builder().never();
    std::size_t sure = 0;
    for (const MoveId part : parts) {
      const SimdVector by_part = could_change_state(part);
      sure += by_part.value() == moves_[index(part)].enabled.value() ? 1 : 0;
      changes = changes || by_part;
    }
    return sure >= (are_all_taken ? 1 : parts.size()) ? enabled : enabled && changes;
  };
  return match(
      commands_[move], [&](const Command&) { return enabled && could_change_state_if_enabled(move); },
      [&](const Choice& one) { return any_part(one.parts, false); },
      [&](const Synchronization& all) { return any_part(all.parts, true); });
}

SimdVector TransitionEmitter::could_change_state_if_enabled(MoveId move) {
  const Command& command = command_of(move);
  const auto surely_changes = [&](const ir::Branch& branch) {
    return always_changes_state(model_, command.guard, branch, known_);
  };
  const SimdVector always = !lanes_.builder().never();
  if (std::ranges::all_of(command.branches, surely_changes)) return always;
  auto [branches, changes] = branch_weights(move);
  for (std::size_t i = 0; i < branches.size(); ++i) {
    SimdVector differs = surely_changes(command.branches[i]) ? always : !always;
    for (const ir::Assignment& assignment : command.branches[i].update) {
      if (model_[assignment.variable].role == ir::Role::Transient) continue;
      const auto [value, fails] = lanes_.try_evaluate(assignment.value);
      differs = differs || fails || value != lanes_.get(assignment.variable);
    }
    changes = changes || (branches[i].enabled && differs);
  }
  return changes;
}

std::vector<Masks> TransitionEmitter::choose(const std::vector<LaneChoice>& choices) {
  if (choices.empty()) return {};
  return is_continuous() ? choose_by_rate(choices, stream_, lanes_)
                         : choose_by_count(choices, stream_, lanes_.builder());
}

TransitionEmitter::Jump TransitionEmitter::begin_jump(SimdVector live) {
  SimdVector delay = lanes_.builder().constant(Type::Real, 1);
  if (options_.empty() || are_exclusive_) return {action_, delay};
  if (is_continuous()) {
    race_.emplace(LaneChoice{options_, live}, stream_.uniform(live), lanes_);
    delay = stream_.exponential(live) / total_weight(options_);
    if (commands_.urgent) delay = select(lanes_.evaluate(*commands_.urgent, live), 0, delay);
  } else {
    choose_among_enabled(live);
  }
  for (std::size_t i = 0; i < options_.size(); ++i) {
    const ir::ActionId action = commands_.choice_actions[i];
    if (action != ir::silent_action)
      action_ = select(race_ ? race_->won_by(i) : taken_options_[i], action, action_);
  }
  return {action_, delay};
}

/// Usually only one option is enabled, so the choice is behind a branch.
void TransitionEmitter::choose_among_enabled(SimdVector live) {
  taken_options_.narrow_all(live);
  lanes_.builder().when_any(taken_options_.overlap(), [&] {
    LaneAlternatives alternatives = options_;
    for (std::size_t i = 0; i < alternatives.size(); ++i) alternatives[i].enabled = taken_options_[i];
    const Masks chosen = choose({{alternatives, live}}).front();
    for (std::size_t i = 0; i < alternatives.size(); ++i) taken_options_.narrow(i, chosen[i]);
  });
}

void TransitionEmitter::finish_jump(SimdVector live) {
  std::vector<TakenMove> racers;
  for (std::size_t i = 0; i < options_.size() && !are_exclusive_; ++i) {
    if (race_) {
      racers.push_back({commands_.choices.parts[i], race_->won_by(i)});
    } else {
      take({{commands_.choices.parts[i], taken_options_[i]}});
    }
  }
  take(racers);
  updates_->commit(live);
}

void TransitionEmitter::take_option(std::size_t option, SimdVector lanes) {
  const ir::ActionId action = commands_.choice_actions[option];
  if (action != ir::silent_action) action_ = select(lanes, action, action_);
  take({{commands_.choices.parts[option], lanes}});
}

void TransitionEmitter::take(const std::vector<TakenMove>& moves) {
  std::vector<TakenMove> commands;
  std::vector<LaneChoice> choices;
  std::vector<const Choice*> choosers;
  std::vector<TakenMove> next;
  std::vector<std::vector<TakenMove>> rounds;  // Round i holds part i of every synchronisation.
  for (const TakenMove& taken : moves) {
    if (taken.lanes.is_never()) continue;
    match(
        commands_[taken.move], [&](const Command&) { commands.push_back(taken); },
        [&](const Choice& one) {
          if (are_mutually_exclusive(commands_, one.parts, known_)) {
            for (const MoveId part : one.parts)
              next.push_back({part, taken.lanes && moves_[index(part)].enabled});
            return;
          }
          choices.push_back({alternatives_of(one.parts), taken.lanes});
          choosers.push_back(&one);
        },
        [&](const Synchronization& all) {
          rounds.resize(std::max(rounds.size(), all.parts.size()));
          for (std::size_t i = 0; i < all.parts.size(); ++i) rounds[i].push_back({all.parts[i], taken.lanes});
        });
  }
  const std::vector<Masks> chosen = choose(choices);
  for (std::size_t c = 0; c < chosen.size(); ++c) {
    for (std::size_t i = 0; i < chosen[c].size(); ++i) next.push_back({choosers[c]->parts[i], chosen[c][i]});
  }
  for (const TakenMove& taken : commands) record_assignments(command_of(taken.move));
  if (is_continuous()) {
    take_by_rate(commands);
  } else {
    for (const TakenMove& taken : commands) take_by_probability(taken);
  }
  if (!next.empty()) take(next);
  for (const std::vector<TakenMove>& round : rounds) take(round);
}

void TransitionEmitter::record_assignments(const Command& command) {
  updates_->prepare(command);
  for (const ir::Branch& branch : command.branches) {
    for (const ir::Assignment& a : branch.update) {
      const ir::Range& given = model_.expressions[a.value].range;
      ir::Range& all = assigned_.try_emplace(a.variable, given).first->second;
      all = hull(all, given);
    }
  }
}

void TransitionEmitter::take_by_rate(const std::vector<TakenMove>& commands) {
  const auto has_branches = [&](MoveId move) { return command_of(move).branches.size() > 1; };
  std::vector<LaneChoice> choices;
  for (const auto& [move, lanes] : commands) {
    if (has_branches(move)) choices.push_back({branch_weights(move).branches, lanes});
  }
  const std::vector<Masks> chosen = choose(choices);
  auto next_chosen = chosen.begin();
  for (const auto& [move, lanes] : commands)
    updates_->apply(command_of(move), {has_branches(move) ? *next_chosen++ : Masks{lanes}}, lanes,
                    where_enabled(move));
}

/// A command that draws goes behind a branch, because lanes tend to take the same commands. In a small model,
/// any other command costs less than the branch would.
void TransitionEmitter::take_by_probability(const TakenMove& taken) {
  const auto& [move, lanes] = taken;
  const auto emit = [&] {
    BranchSelection selection;
    if (const std::optional<IntegerRatio> ratio = as_ratio(command_of(taken.move), lanes_)) {
      selection = choose_by_ratio(*ratio, taken.lanes, stream_, lanes_);
    } else {
      const auto [branches, invalid] = branch_weights(taken.move);
      lanes_.request_fallback(taken.lanes && invalid);
      selection = choose_by_probability({branches, taken.lanes}, stream_, lanes_);
    }
    updates_->apply(command_of(taken.move), selection, taken.lanes, where_enabled(taken.move));
  };
  if (command_of(move).branches.size() > 1 || where_enabled_.size() > max_commands_without_branches) {
    updates_->flush_control_update();
    lanes_.when_any(lanes, [&] {
      emit();
      updates_->flush_control_update();
    });
  } else {
    emit();
  }
}

}  // namespace assay::jit
