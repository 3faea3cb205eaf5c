#include "kernel/numeric/algorithms/long_run.h"

#include <numeric>

#include "kernel/numeric/algorithms/gain.h"
#include "kernel/numeric/algorithms/graph_analysis.h"
#include "kernel/numeric/algorithms/total_reward.h"

namespace assay::numeric {
namespace {

Vector<Bounds> gains_of(const TimedModel& model, const EndComponents& components, Budget& budget) {
  // As in the other iterations, descending order lets most states follow their successors.
  Vector<StateId> members = budget.vector<StateId>();
  for (const StateId state : std::views::reverse(model.matrix.states())) {
    if (components.component_of[state] != no_state) members.push_back(state);
  }
  const auto component_of = [&](StateId state) { return components.component_of[state]; };
  std::ranges::sort(members, {}, [&](StateId state) { return std::pair(component_of(state), ~state); });
  Vector<StateId> position_of = budget.vector<StateId>(model.matrix.state_count());
  Vector<Bounds> gains = budget.vector<Bounds>();
  for (StateId component = 0; component < components.count; ++component) {
    const std::span<const StateId> states = std::ranges::equal_range(members, component, {}, component_of);
    for (StateId position = 0; position < states.size(); ++position) position_of[states[position]] = position;
    gains.push_back(gain_of_end_component(model, states, position_of, components.has_row, budget));
  }
  return gains;
}

/// Gives each state of an end component one more row, which stops the run in a terminal state that stands for
/// the component. The terminal states come after the others.
SparseMatrix with_stopping_rows(const SparseMatrix& matrix, const EndComponents& components, Budget& budget) {
  SparseMatrix extended(budget, matrix.rounding_error());
  for (const StateId state : matrix.states()) {
    for (const RowId row : matrix.rows(state)) extended.copy_row(matrix, row);
    if (components.component_of[state] != no_state) {
      extended.add_entry(matrix.state_count() + components.component_of[state], 1);
      extended.end_row();
    }
    extended.end_group(state);
  }
  extended.grow_to(matrix.state_count() + components.count);
  return extended;
}

Vector<Bounds> expected_gain(const TimedModel& model, Budget& budget) {
  const SparseMatrix& matrix = model.matrix;
  const EndComponents components = maximal_end_components(matrix, budget);
  const Vector<Bounds> gains = gains_of(model, components, budget);
  if (components.count == 1) return budget.vector<Bounds>(matrix.state_count(), gains.front());

  Vector<Bounds> values = budget.vector<Bounds>(matrix.state_count());
  Membership is_terminal = budget.vector<std::uint8_t>(matrix.state_count());
  const Objective objective{model.is_maximum,
                            model.is_maximum ? Divergence::KeepsRewards : Divergence::IsInfinite,
                            model.is_probability};
  if (matrix.has_choices()) {
    values.insert(values.end(), gains.begin(), gains.end());
    is_terminal.resize(values.size(), 1);
    solve({with_stopping_rows(matrix, components, budget), is_terminal, {}, objective}, values, budget);
    values.resize(matrix.state_count());
    return values;
  }
  for (const StateId state : matrix.states()) {
    if (components.component_of[state] == no_state) continue;
    is_terminal[state] = 1;
    values[state] = gains[components.component_of[state]];
  }
  solve({matrix, is_terminal, {}, objective}, values, budget);
  return values;
}

}  // namespace

Vector<Bounds> long_run_average(const TimedModel& model, Budget& budget) {
  const auto solve = [&](const TimedModel& reduced, std::span<const Bounds>, StateId) {
    return expected_gain(reduced, budget);
  };
  return solve_reduced(model, {}, no_state, solve, budget);
}

}  // namespace assay::numeric
