#include "kernel/numeric/algorithms/cost_bounded.h"

#include <numeric>

#include "kernel/numeric/algorithms/step_operator.h"

namespace assay::numeric {
namespace {

/// Returns the greatest common divisor of the costs.
double unit_of(std::span<const double> costs) {
  constexpr double max_mean_units = 16;
  std::uint64_t unit = 0;
  for (const double cost : costs) {
    if (cost != std::floor(cost) || cost >= 0x1p53) throw Unsupported("its costs are not whole numbers");
    unit = std::gcd(unit, static_cast<std::uint64_t>(cost));
  }
  const auto divisor = static_cast<double>(std::max<std::uint64_t>(unit, 1));
  if (std::accumulate(costs.begin(), costs.end(), 0.0) / divisor >
      max_mean_units * static_cast<double>(costs.size()))
    throw Unsupported("its costs are too large");
  return divisor;
}

}  // namespace

// The cost becomes the time of a model in which the original states are immediate. A row that costs n units
// leads into a chain of n new states, each of which takes one step, and the last of which has the row's
// distribution.
Vector<Bounds> payoff_within_cost(const SparseMatrix& matrix, const Membership& is_terminal,
                                  std::span<const double> costs, std::span<const Bounds> payoffs,
                                  double max_cost, bool is_maximum, Budget& budget) {
  const double unit = unit_of(costs);
  SparseMatrix delayed(budget, matrix.rounding_error());
  const auto go_to = [&](std::size_t state) {
    delayed.add_entry(static_cast<StateId>(state), 1);
    delayed.end_row();
  };
  Vector<RowId> row_of_delay = budget.vector<RowId>();  // For each new state, the row that it belongs to.
  for (const StateId state : matrix.states()) {
    for (const RowId row : matrix.rows(state)) {
      if (is_terminal[state] != 0) break;
      costs[row] == 0 ? delayed.copy_row(matrix, row) : go_to(matrix.state_count() + row_of_delay.size());
      row_of_delay.insert(row_of_delay.end(), static_cast<std::size_t>(costs[row] / unit), row);
    }
    delayed.end_group(state);
  }
  if (matrix.state_count() + row_of_delay.size() >= no_state) throw std::bad_alloc();
  for (std::size_t delay = 0; delay < row_of_delay.size(); ++delay) {
    const bool is_last = delay + 1 == row_of_delay.size() || row_of_delay[delay + 1] != row_of_delay[delay];
    is_last ? delayed.copy_row(matrix, row_of_delay[delay]) : go_to(matrix.state_count() + delay + 1);
    delayed.end_group(static_cast<StateId>(matrix.state_count() + delay));
  }

  Vector<double> exit_rates = budget.vector<double>(matrix.state_count(), infinity);
  exit_rates.resize(delayed.state_count(), 1);
  Membership is_absorbing(is_terminal, &budget.memory());
  is_absorbing.resize(delayed.state_count());
  StepOperator steps({.matrix = delayed,
                      .exit_rates = exit_rates,
                      .is_absorbing = is_absorbing,
                      .is_maximum = is_maximum,
                      .has_fixed_delays = true},
                     1, budget);
  Vector<Bounds> values(payoffs.begin(), payoffs.end(), &budget.memory());
  values.resize(delayed.state_count());
  Vector<Bounds> with_more = budget.vector<Bounds>(values.size());
  steps.resolve_immediate(values);
  for (std::uint64_t units = 1;
       static_cast<double>(units) * unit <= max_cost && steps.step(values, with_more, {}); ++units) {
    std::swap(values, with_more);
    steps.resolve_immediate(values);
  }
  values.resize(matrix.state_count());
  for (Bounds& value : values) value.upper = std::min(value.upper, 1.0);
  return values;
}

}  // namespace assay::numeric
