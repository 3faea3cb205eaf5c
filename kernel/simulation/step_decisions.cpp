#include "kernel/simulation/step_decisions.h"

#include <algorithm>
#include <utility>

#include "kernel/support/match.h"

namespace assay::simulation {
namespace {

Decision decision_among(std::span<const WeightedAlternative> alternatives, double total) {
  Decision decision;
  double sum = 0;
  for (std::uint32_t i = 0; i < alternatives.size(); ++i) {
    sum += alternatives[i].weight;
    if (alternatives[i].enabled) decision.outcomes.push_back({i, sum / total});
  }
  return decision;
}

}  // namespace

StepDecisions::StepDecisions(const ir::Model& model)
    : model_(model),
      commands_(model.commands()),
      transitions_(model, commands_),
      evaluator_(model),
      transients_(model.variables_of(ir::Role::Transient)) {}

Decision StepDecisions::choice_of_option(ir::StateView state) {
  transitions_.enter_state(state);
  const std::span<const WeightedAlternative> options = transitions_.options();
  return options.empty() ? Decision{} : decision_among(options, total_weight(options));
}

std::optional<Decision> StepDecisions::follow(std::span<ir::Value> state, std::size_t option,
                                              std::span<const std::uint32_t> alternatives) {
  const ir::MoveId move = commands_.choices.parts[option];
  transitions_.enter_state_for(move, state);
  given_ = alternatives;
  changes_.clear();
  if (!take(move)) return std::move(next_decision_);
  for (const ir::VarId id : transients_) state[index(id)] = model_[id].initial;
  for (const auto& [id, value] : changes_) state[index(id)] = value;
  return std::nullopt;
}

/// Returns false if it stops at a decision.
bool StepDecisions::take(ir::MoveId move) {
  return match(
      commands_[move],
      [&](const ir::Command& command) {
        const std::optional<std::size_t> branch = choose(
            evaluator_.branch_weights(command, transitions_.state()), commands_.time == ir::Time::Discrete);
        if (branch) evaluator_.apply(command.branches[*branch], transitions_.state(), changes_);
        return branch.has_value();
      },
      [&](const ir::Choice& choice) {
        const std::optional<std::size_t> part = choose(transitions_.alternatives_of(choice.parts), false);
        return part && take(choice.parts[*part]);
      },
      [&](const ir::Synchronization& synchronization) {
        return std::ranges::all_of(synchronization.parts, [&](ir::MoveId part) { return take(part); });
      });
}

std::optional<std::size_t> StepDecisions::choose(std::span<const WeightedAlternative> alternatives,
                                                 bool are_probabilities) {
  if (const std::optional<std::size_t> only = only_enabled(alternatives)) return only;
  const auto first = std::ranges::find_if(alternatives, &WeightedAlternative::enabled);
  if (are_probabilities && first->weight >= 1) return first - alternatives.begin();
  if (!given_.empty()) return std::exchange(given_, given_.subspan(1)).front();
  next_decision_ = decision_among(alternatives, are_probabilities ? 1 : total_weight(alternatives));
  return std::nullopt;
}

}  // namespace assay::simulation
