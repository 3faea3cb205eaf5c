#include "kernel/numeric/exploration/guided_exploration.h"

namespace assay::numeric {

GuidedExploration::GuidedExploration(StateSpace& space, StateId start, ir::ExprId goal, bool is_maximum,
                                     Budget& budget)
    : space_(space),
      start_(start),
      goal_(goal),
      is_maximum_(is_maximum),
      budget_(budget),
      estimates_(budget.vector<Bounds>()),
      runs_(batch_size, Run{{start}}) {
  expand({});
}

void GuidedExploration::expand(std::vector<StateId> states) {
  std::ranges::sort(states);
  states.erase(std::ranges::unique(states).begin(), states.end());
  space_.expand(states);
  for (const StateId state : states) {
    if (space_.status(state) == StateStatus::Decided && estimates_[state].lower < 1) estimates_[state] = {};
  }
  const auto first_new = static_cast<StateId>(estimates_.size());
  estimates_.resize(space_.size());
  space_.evaluate(goal_, first_new, [&](StateId state, std::span<const double> truths) {
    for (const double truth : truths) estimates_[state++] = {truth == 1 ? 1.0 : 0.0, 1};
  });
}

/// Picks the row with the best optimistic bound, here called its hope. If the run `exploits`, ties go to the
/// best pessimistic bound, called its certainty. The remaining ties are broken at random.
RowId GuidedExploration::choose_row(StateId state, bool exploits) {
  constexpr double tie = 1e-9;
  const SparseMatrix& matrix = space_.matrix();
  RowId chosen = matrix.rows(state).front();
  double best_hope = -2;
  double best_certainty = -2;
  double tie_count = 0;
  for (const RowId row : matrix.rows(state)) {
    const Bounds value = matrix.expectation(row, estimates_.data());
    const double hope = is_maximum_ ? value.upper : -value.lower;
    const double known = is_maximum_ ? value.lower : -value.upper;
    const double certainty = exploits ? known : 0;
    const auto exceeds = [](double a, double b) { return a - b > tie * std::abs(a); };
    if (exceeds(best_hope, hope)) continue;
    if (!exceeds(hope, best_hope) && exceeds(best_certainty, certainty)) continue;
    if (exceeds(hope, best_hope) || exceeds(certainty, best_certainty)) {
      best_hope = hope;
      best_certainty = certainty;
      tie_count = 0;
    }
    if (uniform() * ++tie_count < 1) chosen = row;
  }
  return chosen;
}

/// Draws a target with a weight of its probability times the width of its estimate. Returns `no_state` if the
/// run should end.
StateId GuidedExploration::choose_successor(RowId row) {
  const SparseMatrix& matrix = space_.matrix();
  StateId chosen = no_state;
  double total = 0;
  for (const std::size_t entry : matrix.entries(row)) {
    const Bounds& estimate = estimates_[matrix.target(entry)];
    const double weight = matrix.probability(entry) * (estimate.upper - estimate.lower);
    total += weight;
    if (weight > 0 && uniform() * total <= weight) chosen = matrix.target(entry);
  }
  // There is nothing to learn where the uncertainty is far less than at the start.
  return total > 1e-3 * (estimates_[start_].upper - estimates_[start_].lower) ? chosen : no_state;
}

/// Updates the estimates backwards along the path, so that what was learnt at its end reaches its start.
void GuidedExploration::restart(Run& run) {
  const SparseMatrix& matrix = space_.matrix();
  for (const StateId state : std::views::reverse(run.path)) {
    if (matrix.rows(state).empty()) continue;
    Bounds best = worst_value(is_maximum_);
    for (const RowId row : matrix.rows(state))
      best = optimum_of(best, matrix.expectation(row, estimates_.data()), is_maximum_);
    estimates_[state] = intersection(estimates_[state], best);
  }
  run.path.assign(1, start_);
  run.steps_without_news = 0;
  run.exploits = uniform() < 0.75;
}

bool GuidedExploration::advance(Run& run) {
  constexpr std::size_t max_length = 100'000;
  constexpr Work work_per_step = 40;
  const StateId state = run.path.back();
  if (space_.status(state) == StateStatus::Unexpanded) return false;
  budget_.spend(work_per_step +
                2 * work_per_edge * static_cast<Work>(space_.matrix().successors(state).size()));
  const bool goes_on = space_.status(state) == StateStatus::Expanded && run.path.size() < max_length;
  const StateId next =
      goes_on ? choose_successor(choose_row(state, run.exploits && uniform() < 0.95)) : no_state;
  if (next == no_state) {
    restart(run);
    return true;
  }
  run.path.push_back(next);
  if (space_.status(next) == StateStatus::Unexpanded) {
    // A run ends after `patience_` steps without an unexpanded state, since it is probably going in circles.
    // That limit is at least twice the longest such stretch that has ended in an unexpanded state.
    patience_ = std::max(patience_, 2 * std::exchange(run.steps_without_news, 0));
  } else if (++run.steps_without_news > patience_) {
    restart(run);
  }
  return true;
}

void GuidedExploration::explore(Work work) {
  constexpr unsigned max_steps_per_turn = 64;
  const Work end = budget_.spent() + work;
  while (budget_.spent() < end && !space_.is_complete()) {
    std::vector<StateId> waiting;
    for (Run& run : runs_) {
      unsigned steps = 0;
      while (steps < max_steps_per_turn && advance(run)) ++steps;
      if (steps < max_steps_per_turn) waiting.push_back(run.path.back());
    }
    expand(std::move(waiting));
  }
}

}  // namespace assay::numeric
