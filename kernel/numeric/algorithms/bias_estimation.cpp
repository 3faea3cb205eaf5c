// Policy iteration for the long-run average. A policy picks one row for each state. Each round makes all
// states lead to one recurrent state of the policy, called the renewal state, computes the bias by state
// elimination, and then switches each state to the row that is best under that bias.

#include "kernel/numeric/algorithms/bias_estimation.h"

#include "kernel/numeric/algorithms/bottom_components.h"
#include "kernel/numeric/algorithms/graph_analysis.h"
#include "kernel/numeric/algorithms/state_elimination.h"

namespace assay::numeric {
namespace {

/// The chain of a policy, as the graph that statespace::for_each_scc takes.
struct PolicyGraph {
  const SparseMatrix& matrix;
  const Vector<RowId>& policy;

  StateId size() const { return matrix.state_count(); }
  std::span<const StateId> operator[](StateId state) const { return matrix.targets(policy[state]); }
};

/// Returns a state of a bottom component of the policy. One that contains a changed state has a better gain
/// than the policy before the change, so it is preferred.
StateId recurrent_state(const PolicyGraph& graph, const Membership& has_changed, Budget& budget) {
  StateId found = no_state;
  const auto visit = [&](std::span<const StateId> members) {
    if (found == no_state ||
        std::ranges::any_of(members, [&](StateId state) { return has_changed[state] != 0; }))
      found = std::ranges::max(members);
  };
  for_each_bottom_component(graph, visit, budget);
  return found;
}

/// Switches to rows that are better by more than rounding could explain. Returns whether there were any.
bool improve(const TimedModel& component, const Vector<double>& bias, Vector<RowId>& policy,
             Membership& has_changed) {
  const SparseMatrix& matrix = component.matrix;
  const double sign = component.is_maximum ? 1 : -1;
  const double noise = matrix.rounding_error() * std::ranges::max(bias);
  for (const StateId state : matrix.states()) {
    const auto advantage = [&](RowId row) {
      double sum = component.reward(row);
      for (const std::size_t entry : matrix.entries(row))
        sum += matrix.probability(entry) * (bias[matrix.target(entry)] - bias[state]);
      return sign * sum;
    };
    const RowId best = std::ranges::max(matrix.rows(state), {}, advantage);
    has_changed[state] = advantage(best) > advantage(policy[state]) + noise ? 1 : 0;
    if (has_changed[state] != 0) policy[state] = best;
  }
  return std::ranges::count(has_changed, 1) > 0;
}

}  // namespace

std::optional<Vector<double>> estimate_bias(const TimedModel& component, Work max_work, Budget& budget) {
  const SparseMatrix& matrix = component.matrix;
  const Work end = budget.spent() + max_work;
  const Predecessors predecessors(matrix, budget);
  Vector<RowId> policy = budget.vector<RowId>();
  for (const StateId state : matrix.states()) policy.push_back(matrix.rows(state).front());
  Membership has_changed = budget.vector<std::uint8_t>(matrix.state_count());
  Vector<double> bias = budget.vector<double>(matrix.state_count());
  Vector<double> times = budget.vector<double>(matrix.state_count());
  do {
    // The bias is the reward until the renewal state is reached, less the gain for that time.
    const StateId renewal = recurrent_state({matrix, policy}, has_changed, budget);
    attract(predecessors, predecessors.rows_into(renewal), policy, budget);
    budget.spend(3 * work_per_edge * matrix.size());
    const auto chain = StateElimination::factorise(matrix, policy, {}, renewal, end - budget.spent(), budget);
    for (const StateId state : matrix.states()) {
      bias[state] = component.reward(policy[state]);
      times[state] = component.duration(state);
    }
    if (!chain || !chain->solve(bias) || !chain->solve(times)) return std::nullopt;
    const double gain = bias[renewal] / times[renewal];
    for (const StateId state : matrix.states()) bias[state] -= gain * times[state];
    const double least = std::ranges::min(bias);
    for (double& value : bias) value -= least;
  } while (improve(component, bias, policy, has_changed));
  return bias;
}

}  // namespace assay::numeric
