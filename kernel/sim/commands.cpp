#include "kernel/sim/commands.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace assay::sim {

std::span<const Share> Commands::shares_of(const ir::Command& command, ir::StateView state) const {
  shares_.resize(command.branches.size());
  double sum = 0;
  for (std::size_t i = 0; i < shares_.size(); ++i) {
    const double weight = evaluate_at(model_, command.branches[i].weight, state, command.span);
    if (weight < 0 || !std::isfinite(weight)) {
      throw RunError(command.span,
                     fmt::format("a {} must be finite and not negative, but one of this command is {}{}",
                                 is_continuous() ? "rate" : "probability", to_string(ir::Type::Real, weight),
                                 std::abs(weight) < ir::sum_tolerance
                                     ? "; if that is from rounding, max(0, ...) mends it"
                                     : ""));
    }
    shares_[i] = {weight > 0, weight};
    sum += weight;
  }
  if (!is_continuous() && std::abs(sum - 1) > ir::sum_tolerance) {
    throw RunError(command.span, fmt::format("the probabilities of this command sum to {:.15g}, not 1", sum));
  }
  if (sum == 0) throw RunError(command.span, "this command is enabled, but its rate is 0");
  return shares_;
}

bool Commands::could_change_state(const ir::Command& command, ir::StateView state) const try {
  const auto changes = [&](const ir::Assignment& assignment) {
    const ir::VarId id = assignment.variable;
    return model_[id].role != ir::Role::Transient &&
           evaluate_at(model_, assignment.value, state, assignment.span) != state[index(id)];
  };
  const std::span<const Share> shares = shares_of(command, state);
  for (std::size_t i = 0; i < shares.size(); ++i) {
    const ir::Branch& branch = command.branches[i];
    if (shares[i].open && (!branch.dice.empty() || std::ranges::any_of(branch.update, changes))) return true;
  }
  return false;
} catch (const RunError&) {
  return true;
}

std::size_t Commands::choose_branch(std::span<const Share> shares, Stream& stream) const {
  if (std::ranges::count_if(shares, &Share::open) == 1)
    return static_cast<std::size_t>(std::ranges::find_if(shares, &Share::open) - shares.begin());
  if (is_continuous()) return race(shares, stream.uniform() * total(shares));
  // The last enabled branch gets the probability that rounding leaves over.
  while (!shares.back().open) shares = shares.first(shares.size() - 1);
  thresholds_.resize(shares.size() - 1);
  double sum = 0;
  for (std::size_t i = 0; i < thresholds_.size(); ++i) thresholds_[i] = sum += shares[i].weight;
  return stream.count_passed(thresholds_);
}

void Commands::take(const ir::Command& command, ir::StateView state, Stream& stream,
                    std::vector<Setting>& changes) const {
  const ir::Branch& branch = command.branches[choose_branch(shares_of(command, state), stream)];
  ir::State rolled(state.begin(), branch.dice.empty() ? state.begin() : state.end());
  for (const ir::VarId die : branch.dice) rolled[index(die)] = stream.uniform();
  apply(branch, branch.dice.empty() ? state : rolled, changes);
}

void Commands::apply(const ir::Branch& branch, ir::StateView state, std::vector<Setting>& changes) const {
  for (const auto& [id, expression, span] : branch.update) {
    const ir::Variable& variable = model_[id];
    const ir::Value value = evaluate_at(model_, expression, state, span);
    if (!variable.range.contains(value) && variable.range.is_finite()) {
      throw RunError(span, fmt::format("this update sets '{}' to {}, outside its range [{}..{}]",
                                       variable.name, value, variable.range.low, variable.range.high));
    }
    changes.push_back({id, value});
  }
}

void check_total(ir::Time time, double total) {
  if (time == ir::Time::Discrete && total > ir::max_int) {
    throw RunError(
        {}, fmt::format("{} combinations of commands are enabled, past the limit of {}", total, ir::max_int));
  }
  if (total < ir::min_total_rate || !std::isfinite(total)) {
    throw RunError(
        {}, fmt::format("the rates add up to {}, which is beyond what a delay can be drawn for", total));
  }
}

}  // namespace assay::sim
