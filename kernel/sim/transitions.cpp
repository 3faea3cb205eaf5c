#include "kernel/sim/transitions.h"

#include <algorithm>
#include <ranges>

#include "kernel/base/errors.h"
#include "kernel/base/match.h"

namespace assay::sim {

using ir::AllOf;
using ir::Command;
using ir::MoveId;
using ir::OneOf;

Transitions::Transitions(const ir::Model& model)
    : model_(model),
      commands_(model),
      transients_(model.variables_of(ir::Role::Transient)),
      moves_(model.moves.size()) {}

// All guards are evaluated before any rate, because a rate may be undefined while another module blocks its
// action.
void Transitions::enter(ir::StateView state) {
  state_ = state;
  if (!model_.derived.empty()) {
    with_derived_.assign(state.begin(), state.end());
    state_ = with_derived_;
    for (const auto& [id, value, span] : model_.derived)
      with_derived_[index(id)] = evaluate_at(model_, value, state_, span);
  }
  for (const MoveId option : model_.options.parts) find_enabled(option);
  for (const MoveId option : model_.options.parts) weigh(option);
  options_ = shares_of(model_.options.parts);
  if (std::ranges::any_of(options_, &Share::open)) check_total(model_.time, total(options_));
}

bool Transitions::find_enabled(MoveId move) {
  const auto count_enabled = [&](const std::vector<MoveId>& parts) {
    return std::ranges::count_if(parts, [&](MoveId part) { return find_enabled(part); });
  };
  const bool enabled = match(
      model_[move],
      [&](const Command& command) { return evaluate_at(model_, command.guard, state_, command.span) != 0; },
      [&](const OneOf& one) { return count_enabled(one.parts) > 0; },
      [&](const AllOf& all) { return count_enabled(all.parts) == std::ssize(all.parts); });
  moves_[index(move)] = {enabled, 0};
  return enabled;
}

double Transitions::weigh(MoveId move) {
  Share& share = moves_[index(move)];
  if (!share.open) return 0;
  share.weight = match(
      model_[move],
      [&](const Command& command) {
        return is_continuous() ? total(commands_.shares_of(command, state_)) : 1;
      },
      [&](const OneOf& one) {
        for (const MoveId part : one.parts) weigh(part);
        return total(shares_of(one.parts));
      },
      [&](const AllOf& all) {
        double product = 1;
        for (const MoveId part : all.parts) product *= weigh(part);
        return product;
      });
  return share.weight;
}

std::vector<Share> Transitions::shares_of(const std::vector<MoveId>& parts) const {
  std::vector<Share> shares(parts.size());
  std::ranges::transform(parts, shares.begin(), [&](MoveId part) { return moves_[index(part)]; });
  return shares;
}

std::size_t Transitions::choose(std::span<const Share> shares, Stream& stream) const {
  if (std::ranges::count_if(shares, &Share::open) == 1) {
    return static_cast<std::size_t>(std::ranges::find_if(shares, &Share::open) - shares.begin());
  }
  if (is_continuous()) return race(shares, stream.uniform() * total(shares));
  return race(shares, stream.below(static_cast<std::uint32_t>(total(shares))));
}

Transitions::Jump Transitions::begin_jump(Stream& stream) const {
  ensure(std::ranges::any_of(options_, &Share::open), "a monitor let a run go on in a deadlock");
  const std::size_t option =
      is_continuous() ? race(options_, stream.uniform() * total(options_)) : choose(options_, stream);
  const double delay = is_continuous() ? stream.exponential() / total(options_) : 1;
  const bool is_urgent = model_.urgent && evaluate_at(model_, *model_.urgent, state_, {}) != 0;
  return {model_.options.parts[option], model_.option_actions[option], is_urgent ? 0 : delay};
}

void Transitions::finish_jump(MoveId move, Stream& stream, std::vector<Setting>& changes) const {
  match(
      model_[move], [&](const Command& command) { commands_.take(command, state_, stream, changes); },
      [&](const OneOf& one) {
        finish_jump(one.parts[choose(shares_of(one.parts), stream)], stream, changes);
      },
      [&](const AllOf& all) {
        for (const MoveId part : all.parts) finish_jump(part, stream, changes);
      });
}

bool Transitions::is_final() const {
  return std::ranges::none_of(model_.options.parts,
                              [&](MoveId option) { return could_change_state(option); });
}

bool Transitions::could_change_state(MoveId move) const {
  if (!moves_[index(move)].open) return false;
  const auto any_part = [&](const auto& group) {
    return std::ranges::any_of(group.parts, [&](MoveId part) { return could_change_state(part); });
  };
  return match(
      model_[move], [&](const OneOf& one) { return any_part(one); },
      [&](const AllOf& all) { return any_part(all); },
      [&](const Command& command) { return commands_.could_change_state(command, state_); });
}

std::optional<ir::ActionId> Transitions::complete(std::span<ir::Value> successor) const {
  bool is_found = false;
  const auto look = [&](ir::StateView state, double) {
    for (std::size_t i = 0; i < state.size(); ++i) {
      if (model_.variables[i].is_declared() && state[i] != successor[i]) return true;
    }
    std::ranges::copy(state, successor.begin());
    is_found = true;
    return false;
  };
  for (std::size_t i = 0; i < options_.size(); ++i) {
    for_each_successor({model_.options.parts[i]}, look);
    if (is_found) return model_.option_actions[i];
  }
  return std::nullopt;
}

bool Transitions::for_each_successor(const std::vector<MoveId>& options, const Visit& visit) const {
  /// A partly built transition: the successor so far, and the moves that have not been applied yet.
  struct Partial {
    ir::State state;
    std::vector<MoveId> pending;
    double weight;
  };
  std::vector<Partial> stack;
  std::vector<Setting> changes;
  const auto fork = [&](const Partial& from, const std::vector<MoveId>& choices) {
    for (const MoveId choice : std::views::reverse(choices)) {
      if (moves_[index(choice)].open) stack.emplace_back(from).pending.push_back(choice);
    }
  };
  if (options_.empty()) return true;
  Partial first{{state_.begin(), state_.end()}, {}, is_continuous() ? 1 : 1 / total(options_)};
  for (const ir::VarId id : transients_) first.state[index(id)] = model_[id].initial;
  fork(first, options);

  while (!stack.empty()) {
    Partial partial = std::move(stack.back());
    stack.pop_back();
    if (partial.pending.empty()) {
      if (!visit(partial.state, partial.weight)) return false;
      continue;
    }
    const MoveId move = partial.pending.back();
    partial.pending.pop_back();
    if (const auto* command = std::get_if<Command>(&model_[move]);
        command != nullptr && !std::ranges::all_of(command->branches, std::ranges::empty, &ir::Branch::dice))
      return false;
    match(
        model_[move], [&](const OneOf& one) { fork(partial, one.parts); },
        [&](const AllOf& all) {
          partial.pending.insert(partial.pending.end(), all.parts.rbegin(), all.parts.rend());
          stack.push_back(std::move(partial));
        },
        [&](const Command& command) {
          const std::span<const Share> shares = commands_.shares_of(command, state_);
          for (std::size_t i = shares.size(); i-- > 0;) {
            if (!shares[i].open) continue;
            Partial& taken = stack.emplace_back(partial);
            taken.weight *= shares[i].weight;
            changes.clear();
            commands_.apply(command.branches[i], state_, changes);
            for (const auto& [id, value] : changes) taken.state[index(id)] = value;
          }
        });
  }
  return true;
}

}  // namespace assay::sim
