#include "kernel/jit/transition_emitter.h"

#include <algorithm>

#include "kernel/base/match.h"

namespace assay::jit {
namespace {

using ir::AllOf;
using ir::Command;
using ir::MoveId;
using ir::OneOf;
using ir::Type;

/// Returns an upper bound on the number of combinations of commands that can be enabled at once.
double most_combinations(const ir::Model& model, const ir::Move& move) {
  double most = std::holds_alternative<OneOf>(move) ? 0 : 1;
  match(
      move, [](const Command&) {},
      [&](const OneOf& one) {
        for (const MoveId part : one.parts) most += most_combinations(model, model[part]);
      },
      [&](const AllOf& all) {
        for (const MoveId part : all.parts) most *= most_combinations(model, model[part]);
      });
  return most;
}

/// With more commands, the basic blocks of a step would be too long to compile quickly.
constexpr std::size_t most_commands_without_branches = 64;

}  // namespace

TransitionEmitter::TransitionEmitter(Lanes& lanes, LaneStream& stream, Vector live, ir::Confinement known)
    : lanes_(lanes),
      stream_(stream),
      model_(lanes.model()),
      known_(std::move(known)),
      weight_type_(is_continuous() || most_combinations(model_, model_.options) > ir::max_int ? Type::Real
                                                                                              : Type::Int),
      are_exclusive_(weight_type_ == Type::Int && are_exclusive(model_.options.parts, known_)),
      moves_(model_.moves.size(), {lanes.builder().never(), lanes.builder().constant(weight_type_, 1)}),
      changes_(lanes.builder().never()),
      action_(lanes.builder().constant(Type::Int, ir::silent_action)),
      taken_options_(lanes.builder()) {
  for (const auto& [id, value, span] : model_.derived)
    lanes_.set(id, select(live, lanes_.evaluate(value, live), lanes_.get(id)));
  updates_.emplace(lanes, stream, live);

  for (std::size_t i = 0; const MoveId option : model_.options.parts) {
    const Vector open = find_enabled(option, live);
    weigh(option, live);
    const Vector changes = could_change_state(option);
    are_all_changes_ = are_all_changes_ && changes.value() == open.value();
    changes_ = changes_ || changes;
    if (are_exclusive_) take_option(i++, open);
    if (!are_exclusive_ && !is_continuous()) taken_options_.push_back(open);
  }
  if (!are_exclusive_) changes_ = live && changes_;
  options_ = shares_of(model_.options.parts);
  if (options_.empty() || weight_type_ == Type::Int) return;

  const Vector sum = total(options_);
  const ir::Range possible = range_of_sum(model_.options.parts);
  const double most = is_continuous() ? ir::max_real : ir::max_int;
  if (possible.high > most / 2) lanes_.cast_doubt(live && !(sum <= most));
  if (possible.low < ir::min_total_rate) {
    lanes_.cast_doubt(live && any_open(options_) && sum < ir::min_total_rate);
  } else if (are_all_changes_) {
    changes_ = live && sum > 0;
  }
}

const ir::Confinement& TransitionEmitter::where_enabled(MoveId command) {
  const auto [entry, is_new] = where_enabled_.try_emplace(command, known_);
  if (is_new) entry->second.assume(command_of(command).guard);
  return entry->second;
}

/// Bounds the move's weight in the lanes where it is enabled and that need no fallback.
ir::Range TransitionEmitter::range_of_weight(MoveId move) {
  return match(
      model_[move], [&](const OneOf& one) { return range_of_sum(one.parts); },
      [&](const AllOf& all) {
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
    if (moves_[index(part)].open.is_never()) continue;
    const ir::Range term = range_of_weight(part);
    sum = {std::min(sum.low, term.low), sum.high + term.high};
  }
  return sum;
}

Vector TransitionEmitter::find_enabled(MoveId move, Vector live) {
  Vector open = lanes_.builder().constant(Type::Bool, std::holds_alternative<AllOf>(model_[move]) ? 1 : 0);
  if (are_exclusive_) open = open && live;
  match(
      model_[move],
      [&](const Command& command) {
        open = lanes_.evaluate(command.guard, live);
        if (are_exclusive_) open = lanes_.narrow(live, command.guard);
      },
      [&](const OneOf& one) {
        for (const MoveId part : one.parts) open = open || find_enabled(part, live);
      },
      [&](const AllOf& all) {
        for (const MoveId part : all.parts) open = open && find_enabled(part, live);
      });
  return moves_[index(move)].open = open;
}

void TransitionEmitter::weigh(MoveId move, Vector reached) {
  Share& share = moves_[index(move)];
  if (share.open.is_never()) return;
  reached = reached && share.open;
  match(
      model_[move],
      [&](const Command&) {
        if (!is_continuous()) return;
        const auto [branches, improper] = weights_of(move);
        lanes_.cast_doubt(reached && improper);
        share.weight = branches.size() == 1 ? branches.front().weight : total(branches);
      },
      [&](const OneOf& one) {
        for (const MoveId part : one.parts) weigh(part, reached);
        share.weight = total(shares_of(one.parts));
      },
      [&](const AllOf& all) {
        for (const MoveId part : all.parts) {
          weigh(part, reached);
          share.weight = share.weight * moves_[index(part)].weight;
        }
      });
}

Shares TransitionEmitter::shares_of(const std::vector<MoveId>& parts) const {
  Shares shares(parts.size());
  std::ranges::transform(parts, shares.begin(), [&](MoveId part) { return moves_[index(part)]; });
  return shares;
}

TransitionEmitter::Weights TransitionEmitter::weights_of(MoveId command) {
  Weights result{.improper = lanes_.builder().never()};
  Vector sum;
  for (const ir::Branch& branch : command_of(command).branches) {
    const ir::Range range = where_enabled(command).range_of(branch.weight);
    const auto [weight, fails] = lanes_.try_evaluate(branch.weight);
    result.improper = result.improper || fails;
    if (range.low < 0) result.improper = result.improper || !(weight >= 0);
    // In discrete time, the check of the sum catches an infinite weight.
    if (is_continuous() && !range.is_finite()) result.improper = result.improper || weight > ir::max_real;
    sum = result.branches.empty() ? weight : sum + weight;
    result.branches.push_back({range.low > 0 ? !lanes_.builder().never() : weight > 0, weight});
  }
  result.improper =
      result.improper || (is_continuous() ? !any_open(result.branches) : abs(sum - 1) > ir::sum_tolerance);
  return result;
}

Vector TransitionEmitter::could_change_state(MoveId move) {
  const Vector open = moves_[index(move)].open;
  if (open.is_never()) return open;
  const auto any_part = [&](const std::vector<MoveId>& parts, bool are_all_taken) {
    Vector changes = lanes_.builder().never();
    std::size_t sure = 0;
    for (const MoveId part : parts) {
      const Vector by_part = could_change_state(part);
      sure += by_part.value() == moves_[index(part)].open.value() ? 1 : 0;
      changes = changes || by_part;
    }
    return sure >= (are_all_taken ? 1 : parts.size()) ? open : open && changes;
  };
  return match(
      model_[move], [&](const Command&) { return open && could_change_state_if_enabled(move); },
      [&](const OneOf& one) { return any_part(one.parts, false); },
      [&](const AllOf& all) { return any_part(all.parts, true); });
}

Vector TransitionEmitter::could_change_state_if_enabled(MoveId move) {
  const Command& command = command_of(move);
  const auto surely_changes = [&](const ir::Branch& branch) {
    return always_changes_state(model_, command.guard, branch, known_);
  };
  const Vector always = !lanes_.builder().never();
  if (std::ranges::all_of(command.branches, surely_changes)) return always;
  auto [branches, changes] = weights_of(move);
  for (std::size_t i = 0; i < branches.size(); ++i) {
    Vector differs = surely_changes(command.branches[i]) ? always : !always;
    for (const ir::Assignment& assignment : command.branches[i].update) {
      if (model_[assignment.variable].role == ir::Role::Transient) continue;
      const auto [value, fails] = lanes_.try_evaluate(assignment.value);
      differs = differs || fails || value != lanes_.get(assignment.variable);
    }
    changes = changes || (branches[i].open && differs);
  }
  return changes;
}

std::vector<Masks> TransitionEmitter::choose(const std::vector<Choice>& choices) {
  if (choices.empty()) return {};
  return is_continuous() ? choose_by_rate(choices, stream_, lanes_)
                         : choose_by_count(choices, stream_, lanes_.builder());
}

TransitionEmitter::Jump TransitionEmitter::begin_jump(Vector live) {
  Vector delay = lanes_.builder().constant(Type::Real, 1);
  if (options_.empty() || are_exclusive_) return {action_, delay};
  if (is_continuous()) {
    race_.emplace(Choice{options_, live}, stream_.uniform(live), lanes_);
    delay = stream_.exponential(live) / total(options_);
    if (model_.urgent) delay = select(lanes_.evaluate(*model_.urgent, live), 0, delay);
  } else {
    choose_among_enabled(live);
  }
  for (std::size_t i = 0; i < options_.size(); ++i) {
    const ir::ActionId action = model_.option_actions[i];
    if (action != ir::silent_action)
      action_ = select(race_ ? race_->won_by(i) : taken_options_[i], action, action_);
  }
  return {action_, delay};
}

/// Usually only one option is enabled, so the choice is behind a branch.
void TransitionEmitter::choose_among_enabled(Vector live) {
  taken_options_.narrow_all(live);
  lanes_.builder().when_any(taken_options_.overlap(), [&] {
    Shares shares = options_;
    for (std::size_t i = 0; i < shares.size(); ++i) shares[i].open = taken_options_[i];
    const Masks chosen = choose({{shares, live}}).front();
    for (std::size_t i = 0; i < shares.size(); ++i) taken_options_.narrow(i, chosen[i]);
  });
}

void TransitionEmitter::finish_jump(Vector live) {
  std::vector<Taken> racers;
  for (std::size_t i = 0; i < options_.size() && !are_exclusive_; ++i) {
    if (race_) {
      racers.push_back({model_.options.parts[i], race_->won_by(i)});
    } else {
      take({{model_.options.parts[i], taken_options_[i]}});
    }
  }
  take(racers);
  updates_->commit(live);
}

void TransitionEmitter::take_option(std::size_t option, Vector lanes) {
  const ir::ActionId action = model_.option_actions[option];
  if (action != ir::silent_action) action_ = select(lanes, action, action_);
  take({{model_.options.parts[option], lanes}});
}

void TransitionEmitter::take(const std::vector<Taken>& moves) {
  std::vector<Taken> commands;
  std::vector<Choice> choices;
  std::vector<const OneOf*> choosers;
  std::vector<Taken> next;
  std::vector<std::vector<Taken>> rounds;  // Round i holds part i of every synchronisation.
  for (const Taken& taken : moves) {
    if (taken.lanes.is_never()) continue;
    match(
        model_[taken.move], [&](const Command&) { commands.push_back(taken); },
        [&](const OneOf& one) {
          if (are_exclusive(one.parts, known_)) {
            for (const MoveId part : one.parts)
              next.push_back({part, taken.lanes && moves_[index(part)].open});
            return;
          }
          choices.push_back({shares_of(one.parts), taken.lanes});
          choosers.push_back(&one);
        },
        [&](const AllOf& all) {
          rounds.resize(std::max(rounds.size(), all.parts.size()));
          for (std::size_t i = 0; i < all.parts.size(); ++i) rounds[i].push_back({all.parts[i], taken.lanes});
        });
  }
  const std::vector<Masks> chosen = choose(choices);
  for (std::size_t c = 0; c < chosen.size(); ++c) {
    for (std::size_t i = 0; i < chosen[c].size(); ++i) next.push_back({choosers[c]->parts[i], chosen[c][i]});
  }
  for (const Taken& taken : commands) note_effects(command_of(taken.move));
  if (is_continuous()) {
    take_by_rate(commands);
  } else {
    for (const Taken& taken : commands) take_by_probability(taken);
  }
  if (!next.empty()) take(next);
  for (const std::vector<Taken>& round : rounds) take(round);
}

void TransitionEmitter::note_effects(const Command& command) {
  updates_->prepare(command);
  for (const ir::Branch& branch : command.branches) {
    for (const ir::Assignment& a : branch.update) {
      const ir::Range& given = model_.expressions[a.value].range;
      ir::Range& all = assigned_.try_emplace(a.variable, given).first->second;
      all = {std::min(all.low, given.low), std::max(all.high, given.high)};
    }
  }
}

void TransitionEmitter::take_by_rate(const std::vector<Taken>& commands) {
  const auto has_branches = [&](MoveId move) { return command_of(move).branches.size() > 1; };
  std::vector<Choice> choices;
  for (const auto& [move, lanes] : commands) {
    if (has_branches(move)) choices.push_back({weights_of(move).branches, lanes});
  }
  const std::vector<Masks> chosen = choose(choices);
  auto next_chosen = chosen.begin();
  for (const auto& [move, lanes] : commands)
    updates_->apply(command_of(move), {has_branches(move) ? *next_chosen++ : Masks{lanes}}, lanes,
                    where_enabled(move));
}

/// A command that draws goes behind a branch, because lanes tend to take the same commands. In a small model,
/// any other command costs less than the branch would.
void TransitionEmitter::take_by_probability(const Taken& taken) {
  const auto& [move, lanes] = taken;
  const auto emit = [&] {
    Branching branching;
    if (const std::optional<Ratio> ratio = as_ratio(command_of(taken.move), lanes_)) {
      branching = choose_by_ratio(*ratio, taken.lanes, stream_, lanes_);
    } else {
      const auto [branches, improper] = weights_of(taken.move);
      lanes_.cast_doubt(taken.lanes && improper);
      branching = choose_by_probability({branches, taken.lanes}, stream_, lanes_);
    }
    updates_->apply(command_of(taken.move), branching, taken.lanes, where_enabled(taken.move));
  };
  if (command_of(move).branches.size() > 1 || where_enabled_.size() > most_commands_without_branches) {
    updates_->settle();
    lanes_.when_any(lanes, [&] {
      emit();
      updates_->settle();
    });
  } else {
    emit();
  }
}

}  // namespace assay::jit
