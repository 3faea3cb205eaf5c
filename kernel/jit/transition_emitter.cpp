#include "kernel/jit/transition_emitter.h"

#include <algorithm>

#include "kernel/base/match.h"
#include "kernel/ir/state_change.h"

namespace assay::jit {
namespace {

using ir::AllOf;
using ir::Command;
using ir::MoveId;
using ir::OneOf;
using ir::Type;

/// The most combinations of commands that could ever be enabled.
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

Vector is_outside(const ir::Variable& variable, Vector value) {
  const ir::Range& range = variable.range;
  if (variable.type == Type::Real) return !(value >= range.low && value <= range.high);
  return is_below(range.high - range.low, value - range.low);
}

}  // namespace

TransitionEmitter::TransitionEmitter(Lanes& lanes, LaneStream& stream, Vector live)
    : lanes_(lanes),
      stream_(stream),
      model_(lanes.model()),
      weight_type_(is_continuous() || most_combinations(model_, model_.options) > ir::max_int ? Type::Real
                                                                                              : Type::Int),
      moves_(model_.moves.size(), {lanes.builder().never(), lanes.builder().constant(weight_type_, 1)}),
      changes_(lanes.builder().never()),
      taken_options_(lanes.builder()) {
  for (const ir::Assignment& derived : model_.derived)
    lanes_.set(derived.variable, lanes_.evaluate(derived.value, live));
  for (const MoveId option : model_.options.parts) {
    const Vector open = find_enabled(option, live);
    weigh(option, live);
    changes_ = changes_ || could_change_state(option);
    if (!is_continuous()) taken_options_.push_back(open);
  }
  options_ = shares_of(model_.options.parts);
  if (options_.empty() || weight_type_ == Type::Int) return;
  const Vector sum = total(options_);
  const Vector is_usable = sum >= ir::min_total_rate && sum <= (is_continuous() ? ir::max_real : ir::max_int);
  lanes_.cast_doubt(live && any_open(options_) && !is_usable);
}

Vector TransitionEmitter::find_enabled(MoveId move, Vector live) {
  Vector open = lanes_.builder().constant(Type::Bool, std::holds_alternative<AllOf>(model_[move]) ? 1 : 0);
  match(
      model_[move], [&](const Command& command) { open = lanes_.evaluate(command.guard, live); },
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
      [&](const Command& command) {
        if (!is_continuous()) return;
        const auto [branches, improper] = weights_of(command);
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

TransitionEmitter::Weights TransitionEmitter::weights_of(const Command& command) {
  Weights result{.improper = lanes_.builder().never()};
  Vector sum;
  for (const ir::Branch& branch : command.branches) {
    const ir::Range& range = model_.expressions[branch.weight].range;
    const auto [weight, fails] = lanes_.try_evaluate(branch.weight);
    result.improper = result.improper || fails;
    if (range.low < 0) result.improper = result.improper || !(weight >= 0);
    // In discrete time, the sum shows an infinite weight.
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
  const auto any_part = [&](const std::vector<MoveId>& parts) {
    Vector changes = lanes_.builder().never();
    for (const MoveId part : parts) changes = changes || could_change_state(part);
    return changes;
  };
  return open && match(
                     model_[move], [&](const Command& command) { return could_change_state(command); },
                     [&](const OneOf& one) { return any_part(one.parts); },
                     [&](const AllOf& all) { return any_part(all.parts); });
}

Vector TransitionEmitter::could_change_state(const Command& command) {
  const auto surely_changes = [&](const ir::Branch& branch) {
    return !branch.dice.empty() || always_changes_state(model_, command.guard, branch);
  };
  const Vector always = !lanes_.builder().never();
  if (std::ranges::all_of(command.branches, surely_changes)) return always;
  auto [branches, changes] = weights_of(command);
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
  return (is_continuous() ? choose_by_rate : choose_by_count)(choices, stream_, lanes_.builder());
}

TransitionEmitter::Jump TransitionEmitter::begin_jump(Vector live) {
  Jump jump{lanes_.builder().constant(Type::Int, ir::silent_action),
            lanes_.builder().constant(Type::Real, 1)};
  if (options_.empty()) return jump;
  if (is_continuous()) {
    const Vector sum = total(options_);
    race_winners_ = race({options_, live}, stream_.uniform(live) * sum);
    jump.delay = stream_.exponential(live) / sum;
    if (model_.urgent) jump.delay = select(lanes_.evaluate(*model_.urgent, live), 0, jump.delay);
  } else {
    choose_among_enabled(live);
  }
  for (std::size_t i = 0; i < options_.size(); ++i) {
    const ir::ActionId action = model_.option_actions[i];
    if (action != ir::silent_action)
      jump.action = select(is_continuous() ? race_winners_[i] : taken_options_[i], action, jump.action);
  }
  return jump;
}

/// Most often just one option is, and then there is nothing to do.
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
  // A lane whose monitors have all just decided may take its move or not: nobody will look. Leaving
  // `live` out of the masks lets the next state be computed while the delay still is.
  for (const ir::VarId id : model_.variables_of(ir::Role::Transient)) {
    const Vector initial = lanes_.builder().constant(model_[id].type, model_[id].initial);
    updates_.emplace(id, Update{WideCell(initial)});
  }
  std::vector<Taken> racers;
  for (std::size_t i = 0; i < options_.size(); ++i) {
    if (is_continuous()) {
      racers.push_back({model_.options.parts[i], race_winners_[i]});
    } else {
      take({{model_.options.parts[i], taken_options_[i]}});
    }
  }
  take(racers);
  for (const auto& [id, update] : updates_) {
    if (update.may_leave_range) lanes_.cast_doubt(live && is_outside(model_[id], update.value.get()));
    lanes_.set(id, update.value);
  }
}

void TransitionEmitter::take(const std::vector<Taken>& moves) {
  std::vector<Taken> commands;
  std::vector<Choice> choices;
  std::vector<const OneOf*> choosers;
  std::vector<std::vector<Taken>> rounds;  // The first part of every synchronisation, then the second...
  for (const Taken& taken : moves) {
    if (taken.lanes.is_never()) continue;
    match(
        model_[taken.move], [&](const Command&) { commands.push_back(taken); },
        [&](const OneOf& one) {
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
    if (c == 0) rounds.emplace_back();
    for (std::size_t i = 0; i < chosen[c].size(); ++i)
      rounds.back().push_back({choosers[c]->parts[i], chosen[c][i]});
  }
  take_commands(commands);
  for (const std::vector<Taken>& round : rounds) take(round);
}

void TransitionEmitter::take_commands(const std::vector<Taken>& commands) {
  for (const Taken& taken : commands) {
    for (const ir::Branch& branch : command_of(taken).branches) {
      for (const ir::Assignment& a : branch.update) {
        if (!updates_.contains(a.variable)) updates_.emplace(a.variable, Update{lanes_.draft(a.variable)});
      }
    }
  }
  if (is_continuous()) {
    take_by_rate(commands);
  } else {
    for (const Taken& taken : commands) take_by_probability(command_of(taken), taken.lanes);
  }
}

void TransitionEmitter::take_by_rate(const std::vector<Taken>& commands) {
  std::vector<Choice> choices;
  for (const Taken& taken : commands) {
    if (command_of(taken).branches.size() > 1)
      choices.push_back({weights_of(command_of(taken)).branches, taken.lanes});
  }
  const std::vector<Masks> chosen = choose(choices);
  auto next_chosen = chosen.begin();
  for (const Taken& taken : commands) {
    apply(command_of(taken), command_of(taken).branches.size() > 1 ? *next_chosen++ : Masks{taken.lanes},
          taken.lanes);
  }
}

/// Behind a branch: in discrete time lanes tend to move together, and most commands have none.
void TransitionEmitter::take_by_probability(const Command& command, Vector lanes) {
  lanes_.when_any(lanes, [&] {
    const auto [branches, improper] = weights_of(command);
    lanes_.cast_doubt(lanes && improper);
    apply(command, choose_by_probability({branches, lanes}, stream_, lanes_.builder()), lanes);
  });
}

void TransitionEmitter::apply(const Command& command, const Masks& branches, Vector lanes) {
  roll_dice(command, branches);
  // What every branch assigns alike takes one masked move, not one for each branch.
  using Effect = std::pair<ir::VarId, ir::ExprId>;
  std::map<Effect, std::vector<Vector>> effects;
  for (std::size_t i = 0; i < branches.size(); ++i) {
    for (const ir::Assignment& a : command.branches[i].update)
      effects[{a.variable, a.value}].push_back(branches[i]);
  }
  for (const auto& [effect, takers] : effects) {
    const auto [id, expression] = effect;
    Vector mask = lanes;
    if (takers.size() < branches.size()) {
      mask = lanes_.builder().never();
      for (const Vector taker : takers) mask = mask || taker;
    }
    Update& update = updates_.at(id);
    update.value.set_where(mask, lanes_.evaluate(expression, mask));
    if (model_[id].range.is_finite() && !model_[id].range.contains(model_.expressions[expression].range)) {
      update.may_leave_range = true;
    }
  }
  for (const ir::Branch& branch : command.branches) {
    for (const ir::VarId die : branch.dice)
      lanes_.set(die, lanes_.builder().constant(Type::Real, model_[die].initial));
  }
}

void TransitionEmitter::roll_dice(const Command& command, const Masks& branches) {
  for (std::size_t i = 0; i < branches.size(); ++i) {
    for (const ir::VarId die : command.branches[i].dice)
      lanes_.set(die, select(branches[i], stream_.uniform(branches[i]), lanes_.get(die)));
  }
}

}  // namespace assay::jit
