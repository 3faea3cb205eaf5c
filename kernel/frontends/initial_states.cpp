#include "kernel/frontends/initial_states.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <numeric>

#include "kernel/ir/find_states.h"

namespace assay::frontends {
namespace {

constexpr std::size_t max_initial_states = 100'000;
constexpr std::size_t max_values = 10'000'000;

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
                                               const InitialCondition& initial_condition) {
  const std::size_t limit =
      std::clamp<std::size_t>(max_values / (model.variables.size() + 1), 1, max_initial_states);
  std::vector<ir::State> states = find_initial_states(model, initial_condition, limit + 1);
  if (states.size() > limit)
    reject(initial_condition.span, fmt::format("there are more than the limit of {} initial states", limit),
           "narrow the condition");
  return states;
}

}  // namespace

void set_all_initial_states(ir::Model& model, const InitialCondition& initial_condition) {
  std::vector<ir::State> states = find_all_initial_states(model, initial_condition);
  std::ranges::sort(states);
  for (std::size_t i = 0; i < states.front().size(); ++i) model.variables[i].initial = states.front()[i];
  if (states.size() > 1) model.commands().initial_states = std::move(states);
}

void InitialStates::extract_selection(std::vector<ConstantSetting>& settings) {
  const auto found =
      std::ranges::find(settings, axis_name, [](const ConstantSetting& s) { return s.name.text(); });
  if (found == settings.end()) return;
  selection_ = std::move(*found);
  settings.erase(found);
}

void InitialStates::enumerate(const ir::Model& model, const InitialCondition& initial_condition,
                              std::vector<SweepAxis>& axes) {
  states_ = find_all_initial_states(model, initial_condition);
  may_vary_in_sweep_ = std::ranges::any_of(
      axes, [](const SweepAxis& axis) { return axis.affects_model && axis.values.size() > 1; });
  if (!has_several()) return;

  SweepAxis& axis = axes.emplace_back(
      SweepAxis{std::string(axis_name), ir::Type::Int, std::vector<ir::Value>(states_.size()), true});
  std::iota(axis.values.begin(), axis.values.end(), 0);
  for (const ir::State& state : states_) axis.initial_states.push_back(model.describe(state));
  if (!selection_) return;
  axis.values = values_of(*selection_, ir::Type::Int, [&](const syntax::Expression& written) {
    const double number = written.kind == syntax::Expression::Kind::Integer
                              ? std::strtod(std::string(written.span.text()).c_str(), nullptr)
                              : -1;
    if (number < 0 || number >= static_cast<double>(states_.size()))
      reject(written.span, fmt::format("the initial states are numbered 0 to {}", states_.size() - 1));
    return number;
  });
}

void InitialStates::check_selection() const {
  if (selection_ && !has_several())
    reject(selection_->name, "there are not several initial states to choose from");
}

void InitialStates::set_initial_values(ir::Model& model, const InitialCondition& initial_condition,
                                       const std::vector<ir::Value>& constants) const {
  const bool is_known = !states_.empty() && !may_vary_in_sweep_;
  const std::vector<ir::State> found =
      is_known ? std::vector<ir::State>{}
               : find_initial_states(model, initial_condition, std::max<std::size_t>(states_.size(), 1) + 1);
  const std::vector<ir::State>& states = is_known ? states_ : found;
  if (states_.empty() && states.size() > 1) {
    throw InputError({{.span = initial_condition.span,
                       .message = "only check and simulate take a model with several initial states",
                       .notes = {"one is " + model.describe(states.front()),
                                 "another is " + model.describe(states.back())}}});
  }
  if (!is_known && (has_several() || states.size() > 1) && states != states_)
    reject(initial_condition.span, "the initial states here are not those of the first point of the sweep",
           "check this point by itself");
  const ir::State& state = states[has_several() ? static_cast<std::size_t>(constants.back()) : 0];
  for (std::size_t i = 0; i < state.size(); ++i) model.variables[i].initial = state[i];
}

std::vector<ir::Value> first_point_of(const std::vector<SweepAxis>& axes) {
  std::vector<ir::Value> point(axes.size());
  std::ranges::transform(axes, point.begin(), [](const SweepAxis& axis) { return axis.values.front(); });
  return point;
}

}  // namespace assay::frontends
