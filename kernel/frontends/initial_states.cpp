#include "kernel/frontends/initial_states.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <numeric>

#include "kernel/ir/find_states.h"

namespace assay::frontends {
namespace {

/// Bounds the number of initial states, and the number of values in all of them.
struct StateLimits {
  std::size_t states, values;
};
constexpr StateLimits swept_limits{100'000, 10'000'000};
constexpr StateLimits solved_limits{3'000'000, 50'000'000};  // They take about half a gigabyte.

/// With more initial states, solving for all at once is better than making each a point of the sweep.
constexpr std::size_t max_filtered_points = 64;

std::vector<ir::State> find_initial_states(ir::Model model, const InitialCondition& initial_condition,
                                           std::size_t wanted) try {
  for (std::uint32_t i = 0; i < model.variables.size(); ++i) {
    ir::Variable& variable = model.variables[i];
    if (!std::ranges::binary_search(initial_condition.free_variables, ir::VarId{i}))
      variable.range = ir::Range::exactly(variable.initial);
  }
  std::optional<std::vector<ir::State>> states = ir::find_states(model, initial_condition.condition, wanted);
  if (!states)
    reject(initial_condition.span, "the initial states are too hard to find",
           "give each variable its initial value");
  if (states->empty()) reject(initial_condition.span, "no state is initial");
  return std::move(*states);
} catch (const ir::EvaluationError& error) {
  reject(initial_condition.span, error.what());
}

std::vector<ir::State> find_all_initial_states(const ir::Model& model,
                                               const InitialCondition& initial_condition,
                                               StateLimits limits) {
  const std::size_t limit =
      std::clamp<std::size_t>(limits.values / (model.variables.size() + 1), 1, limits.states);
  std::vector<ir::State> states = find_initial_states(model, initial_condition, limit + 1);
  if (states.size() > limit)
    reject(initial_condition.span, fmt::format("there are more than the limit of {} initial states", limit),
           "narrow the condition");
  return states;
}

}  // namespace

void set_all_initial_states(ir::Model& model, const InitialCondition& initial_condition) {
  std::vector<ir::State> states = find_all_initial_states(model, initial_condition, swept_limits);
  std::ranges::sort(states);
  for (std::size_t i = 0; i < states.front().size(); ++i) model.variables[i].initial = states.front()[i];
  if (states.size() > 1) model.commands().initial_states = std::move(states);
}

InitialStateCount count_initial_states(const ir::Model& model, const InitialCondition& initial_condition,
                                       Approach approach) {
  const std::size_t count = find_initial_states(model, initial_condition, max_filtered_points + 1).size();
  if (count == 1) return InitialStateCount::One;
  return count > max_filtered_points && approach != Approach::Sample ? InitialStateCount::Many
                                                                     : InitialStateCount::Several;
}

void InitialStates::extract_selection(std::vector<ConstantSetting>& settings) {
  const auto found =
      std::ranges::find(settings, axis_name, [](const ConstantSetting& s) { return s.name.text(); });
  if (found == settings.end()) return;
  selection_ = std::move(*found);
  settings.erase(found);
}

void InitialStates::enumerate(const ir::Model& model, const InitialCondition& initial_condition,
                              bool needs_axis, std::vector<SweepAxis>& axes) {
  is_swept_ = needs_axis || has_selection();
  states_ = std::make_shared<const std::vector<ir::State>>(
      find_all_initial_states(model, initial_condition, is_swept_ ? swept_limits : solved_limits));
  may_vary_in_sweep_ = std::ranges::any_of(
      axes, [](const SweepAxis& axis) { return axis.affects_model && axis.values.size() > 1; });
  if (!has_several() || !is_swept_) return;

  SweepAxis& axis = axes.emplace_back(
      SweepAxis{std::string(axis_name), ir::Type::Int, std::vector<ir::Value>(states_->size()), true});
  std::iota(axis.values.begin(), axis.values.end(), 0);
  for (const ir::State& state : *states_) axis.initial_states.push_back(model.describe(state));
  if (!selection_) return;
  axis.values = values_of(*selection_, ir::Type::Int, [&](const syntax::Expression& written) {
    const double number = written.kind == syntax::Expression::Kind::Integer
                              ? std::strtod(std::string(written.span.text()).c_str(), nullptr)
                              : -1;
    if (number < 0 || number >= static_cast<double>(states_->size()))
      reject(written.span, fmt::format("the initial states are numbered 0 to {}", states_->size() - 1));
    return number;
  });
}

void InitialStates::check_selection() const {
  if (selection_ && !has_several())
    reject(selection_->name, "there are not several initial states to choose from");
}

InitialStates::StateList InitialStates::states_at_point(const ir::Model& model,
                                                        const InitialCondition& initial_condition) const {
  if (!states_->empty() && !may_vary_in_sweep_) return states_;
  if (!is_swept_)
    return std::make_shared<const std::vector<ir::State>>(
        find_all_initial_states(model, initial_condition, solved_limits));
  std::vector<ir::State> states =
      find_initial_states(model, initial_condition, std::max<std::size_t>(states_->size(), 1) + 1);
  if (states_->empty() && states.size() > 1) {
    throw InputError({{.span = initial_condition.span,
                       .message = "only check and simulate take a model with several initial states",
                       .notes = {"one is " + model.describe(states.front()),
                                 "another is " + model.describe(states.back())}}});
  }
  if ((has_several() || states.size() > 1) && states != *states_)
    reject(initial_condition.span, "the initial states here are not those of the first point of the sweep",
           "check this point by itself");
  return std::make_shared<const std::vector<ir::State>>(std::move(states));
}

InitialStates::StateList InitialStates::set_initial_values(ir::Model& model,
                                                           const InitialCondition& initial_condition,
                                                           const std::vector<ir::Value>& constants) const {
  StateList states = states_at_point(model, initial_condition);
  const ir::State& state =
      (*states)[has_several() && is_swept_ ? static_cast<std::size_t>(constants.back()) : 0];
  for (std::size_t i = 0; i < state.size(); ++i) model.variables[i].initial = state[i];
  return states;
}

void attach_initial_states(const std::vector<ir::State>& states, LoweredModel& lowered) {
  if (states.size() < 2) return;
  lowered.initial_states.assign(states.size(), lowered.model.initial_state());
  for (std::size_t i = 0; i < states.size(); ++i)
    std::ranges::copy(states[i], lowered.initial_states[i].begin());
}

std::vector<ir::Value> first_point_of(const std::vector<SweepAxis>& axes) {
  std::vector<ir::Value> point(axes.size());
  std::ranges::transform(axes, point.begin(), [](const SweepAxis& axis) { return axis.values.front(); });
  return point;
}

}  // namespace assay::frontends
