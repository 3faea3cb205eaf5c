#include "kernel/simulation/command_evaluator.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace assay::simulation {

std::span<const WeightedAlternative> CommandEvaluator::branch_weights(const ir::Command& command,
                                                                      ir::StateView state) const {
  weights_.resize(command.branches.size());
  double sum = 0;
  for (std::size_t i = 0; i < weights_.size(); ++i) {
    const double weight = evaluate_at(model_, command.branches[i].weight, state, command.span);
    if (weight < 0 || !std::isfinite(weight)) {
      throw RunError(command.span,
                     fmt::format("a {} must be finite and not negative, but one of this command is {}{}",
                                 is_continuous() ? "rate" : "probability", to_string(ir::Type::Real, weight),
                                 std::abs(weight) < ir::sum_tolerance
                                     ? "; if that is from rounding, max(0, ...) mends it"
                                     : ""));
    }
    weights_[i] = {weight > 0, weight};
    sum += weight;
  }
  if (!is_continuous() && std::abs(sum - 1) > ir::sum_tolerance) {
    throw RunError(command.span, fmt::format("the probabilities of this command sum to {:.15g}, not 1", sum));
  }
  if (sum == 0) throw RunError(command.span, "this command is enabled, but its rate is 0");
  return weights_;
}

bool CommandEvaluator::could_change_state(const ir::Command& command, ir::StateView state) const try {
  const auto changes = [&](const ir::Assignment& assignment) {
    const ir::VarId id = assignment.variable;
    return model_[id].role != ir::Role::Transient &&
           evaluate_at(model_, assignment.value, state, assignment.span) != state[index(id)];
  };
  const std::span<const WeightedAlternative> alternatives = branch_weights(command, state);
  for (std::size_t i = 0; i < alternatives.size(); ++i) {
    const ir::Branch& branch = command.branches[i];
    if (alternatives[i].enabled &&
        (!branch.random_variables.empty() || std::ranges::any_of(branch.update, changes)))
      return true;
  }
  return false;
} catch (const RunError&) {
  return true;
}

std::size_t CommandEvaluator::choose_branch(std::span<const WeightedAlternative> alternatives,
                                            RandomStream& stream) const {
  if (const std::optional<std::size_t> only = only_enabled(alternatives)) return *only;
  if (is_continuous()) return select_by_weight(alternatives, stream.uniform() * total_weight(alternatives));
  // The last enabled branch gets the probability that rounding leaves over.
  while (!alternatives.back().enabled) alternatives = alternatives.first(alternatives.size() - 1);
  thresholds_.resize(alternatives.size() - 1);
  double sum = 0;
  for (std::size_t i = 0; i < thresholds_.size(); ++i) thresholds_[i] = sum += alternatives[i].weight;
  return stream.count_passed_thresholds(thresholds_);
}

void CommandEvaluator::execute(const ir::Command& command, ir::StateView state, RandomStream& stream,
                               std::vector<VariableValue>& changes) const {
  const ir::Branch& branch = command.branches[choose_branch(branch_weights(command, state), stream)];
  ir::State with_samples(state.begin(), branch.random_variables.empty() ? state.begin() : state.end());
  for (const ir::VarId random_variable : branch.random_variables)
    with_samples[index(random_variable)] = stream.uniform();
  apply(branch, branch.random_variables.empty() ? state : with_samples, changes);
}

void CommandEvaluator::apply(const ir::Branch& branch, ir::StateView state,
                             std::vector<VariableValue>& changes) const {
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

void check_total_weight(ir::Time time, double total) {
  if (time == ir::Time::Discrete && total > ir::max_int) {
    throw RunError(
        {}, fmt::format("{} combinations of commands are enabled, past the limit of {}", total, ir::max_int));
  }
  if (total < ir::min_total_rate || !std::isfinite(total)) {
    throw RunError(
        {}, fmt::format("the rates add up to {}, which is beyond what a delay can be drawn for", total));
  }
}

}  // namespace assay::simulation
