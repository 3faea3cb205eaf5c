#include "kernel/sim/transitions.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <ranges>

#include "kernel/base/errors.h"
#include "kernel/base/match.h"

namespace assay::sim {

using ir::AllOf;
using ir::Command;
using ir::MoveId;
using ir::OneOf;

Transitions::Transitions(const ir::Model& model)
    : model_(model), transients_(model.variables_of(ir::Role::Transient)), moves_(model.moves.size()) {}

// Guards come first and rates after, since a rate need make no sense while a partner blocks its action.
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
  if (std::ranges::none_of(options_, &Share::open)) return;
  const double sum = total(options_);
  if (!is_continuous() && sum > ir::max_int) {
    throw RunError(
        {}, fmt::format("{} combinations of commands are enabled, past the limit of {}", sum, ir::max_int));
  }
  if (sum < ir::min_total_rate || !std::isfinite(sum)) {
    throw RunError({},
                   fmt::format("the rates add up to {}, which is beyond what a delay can be drawn for", sum));
  }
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
      model_[move], [&](const Command& command) { return is_continuous() ? total(shares_of(command)) : 1; },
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

std::vector<Transitions::Share> Transitions::shares_of(const std::vector<MoveId>& parts) const {
  std::vector<Share> shares(parts.size());
  std::ranges::transform(parts, shares.begin(), [&](MoveId part) { return moves_[index(part)]; });
  return shares;
}

std::vector<Transitions::Share> Transitions::shares_of(const Command& command) const {
  const std::string_view noun = is_continuous() ? "rate" : "probability";
  std::vector<Share> shares;
  shares.reserve(command.branches.size());
  double sum = 0;
  for (const ir::Branch& branch : command.branches) {
    const double weight = evaluate_at(model_, branch.weight, state_, command.span);
    if (weight < 0 || !std::isfinite(weight)) {
      throw RunError(command.span,
                     fmt::format("a {} must be finite and not negative, but one of this command is {}{}",
                                 noun, to_string(ir::Type::Real, weight),
                                 std::abs(weight) < ir::sum_tolerance
                                     ? "; if that is from rounding, max(0, ...) mends it"
                                     : ""));
    }
    shares.push_back({weight > 0, weight});
    sum += weight;
  }
  if (!is_continuous() && std::abs(sum - 1) > ir::sum_tolerance) {
    throw RunError(command.span, fmt::format("the probabilities of this command sum to {:.15g}, not 1", sum));
  }
  if (sum == 0) throw RunError(command.span, "this command is enabled, but its rate is 0");
  return shares;
}

/// By halves, so that an engine which keeps the partial sums can get the same bits.
double Transitions::total(std::span<const Share> shares) {
  if (shares.size() == 1) return shares.front().weight;
  return total(shares.first(shares.size() / 2)) + total(shares.subspan(shares.size() / 2));
}

/// The share that `point` falls in, by way of the same halves. Rounding never leads to a closed one.
std::size_t Transitions::race(std::span<const Share> shares, double point) {
  if (shares.size() == 1) return 0;
  const std::span<const Share> left = shares.first(shares.size() / 2);
  const std::span<const Share> right = shares.subspan(left.size());
  const double left_total = total(left);
  if (point < left_total || std::ranges::none_of(right, &Share::open)) return race(left, point);
  return left.size() + race(right, point - left_total);
}

std::size_t Transitions::choose(std::span<const Share> shares, Stream& stream) const {
  if (std::ranges::count_if(shares, &Share::open) == 1) {
    return static_cast<std::size_t>(std::ranges::find_if(shares, &Share::open) - shares.begin());
  }
  if (is_continuous()) return race(shares, stream.uniform() * total(shares));
  return race(shares, stream.below(static_cast<std::uint32_t>(total(shares))));
}

std::size_t Transitions::choose_branch(const Command& command, Stream& stream) const {
  std::vector<Share> shares = shares_of(command);
  if (is_continuous()) return choose(shares, stream);
  while (!shares.back().open) shares.pop_back();  // The last branch takes whatever rounding leaves over.
  std::vector<double> thresholds(shares.size() - 1);
  double sum = 0;
  for (std::size_t i = 0; i < thresholds.size(); ++i) thresholds[i] = sum += shares[i].weight;
  return stream.count_passed(thresholds);
}

Transitions::Jump Transitions::begin_jump(Stream& stream) const {
  ensure(std::ranges::any_of(options_, &Share::open), "a monitor let a run go on in a deadlock");
  const std::size_t option =
      is_continuous() ? race(options_, stream.uniform() * total(options_)) : choose(options_, stream);
  const double delay = is_continuous() ? stream.exponential() / total(options_) : 1;
  const bool is_urgent = model_.urgent && evaluate_at(model_, *model_.urgent, state_, {}) != 0;
  return {model_.options.parts[option], model_.option_actions[option], is_urgent ? 0 : delay};
}

void Transitions::finish_jump(MoveId move, Stream& stream, std::span<ir::Value> next) const {
  match(
      model_[move],
      [&](const Command& command) {
        const ir::Branch& branch = command.branches[choose_branch(command, stream)];
        ir::State rolled(state_.begin(), branch.dice.empty() ? state_.begin() : state_.end());
        for (const ir::VarId die : branch.dice) rolled[index(die)] = stream.uniform();
        apply(branch, branch.dice.empty() ? state_ : rolled, next);
      },
      [&](const OneOf& one) { finish_jump(one.parts[choose(shares_of(one.parts), stream)], stream, next); },
      [&](const AllOf& all) {
        for (const MoveId part : all.parts) finish_jump(part, stream, next);
      });
}

void Transitions::apply(const ir::Branch& branch, ir::StateView before, std::span<ir::Value> next) const {
  for (const auto& [id, expression, span] : branch.update) {
    const ir::Variable& variable = model_[id];
    const ir::Value value = evaluate_at(model_, expression, before, span);
    if (variable.range.is_finite() && !variable.range.contains(value)) {
      throw RunError(span, fmt::format("this update sets '{}' to {}, outside its range [{}..{}]",
                                       variable.name, value, variable.range.low, variable.range.high));
    }
    next[index(id)] = value;
  }
}

bool Transitions::is_final() const {
  return std::ranges::none_of(model_.options.parts,
                              [&](MoveId option) { return could_change_state(option); });
}

/// A move that would fail counts as a change, so that the run goes on and meets the error.
bool Transitions::could_change_state(MoveId move) const {
  if (!moves_[index(move)].open) return false;
  const auto any_part = [&](const auto& group) {
    return std::ranges::any_of(group.parts, [&](MoveId part) { return could_change_state(part); });
  };
  const auto changes = [&](const ir::Assignment& assignment) {
    const ir::VarId id = assignment.variable;
    return model_[id].role != ir::Role::Transient &&
           evaluate_at(model_, assignment.value, state_, assignment.span) != state_[index(id)];
  };
  return match(
      model_[move], [&](const OneOf& one) { return any_part(one); },
      [&](const AllOf& all) { return any_part(all); },
      [&](const Command& command) {
        try {
          const std::vector<Share> shares = shares_of(command);
          for (std::size_t i = 0; i < shares.size(); ++i) {
            const ir::Branch& branch = command.branches[i];
            if (shares[i].open && (!branch.dice.empty() || std::ranges::any_of(branch.update, changes)))
              return true;
          }
          return false;
        } catch (const RunError&) {
          return true;
        }
      });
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
  /// A step under construction: the state so far, and the moves that have yet to take their part in it.
  struct Partial {
    ir::State state;
    std::vector<MoveId> pending;
    double weight;
  };
  std::vector<Partial> stack;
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
          const std::vector<Share> shares = shares_of(command);
          for (std::size_t i = shares.size(); i-- > 0;) {
            if (!shares[i].open) continue;
            Partial& taken = stack.emplace_back(partial);
            taken.weight *= shares[i].weight;
            apply(command.branches[i], state_, taken.state);
          }
        });
  }
  return true;
}

}  // namespace assay::sim
