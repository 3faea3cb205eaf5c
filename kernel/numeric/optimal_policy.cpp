// A row is greedy if it is the best by the values of its targets. Greedy rows alone do not make an optimal
// policy: in an end component, a row that stays inside looks as good as the best exit, and a policy of such
// rows circles for ever. So wherever circling would lose value, rows are picked by a backward search from
// the states that the policy must reach (Baier and Katoen, Principles of Model Checking, Lemma 10.102).

#include "kernel/numeric/optimal_policy.h"

#include <queue>

#include "kernel/numeric/algorithms/graph_analysis.h"

namespace assay::numeric {
namespace {

class PolicyExtraction {
 public:
  PolicyExtraction(const TotalRewardProblem& problem, std::span<const Bounds> values, Budget& budget)
      : problem_(problem),
        matrix_(problem.matrix),
        objective_(problem.objective),
        values_(values),
        budget_(budget),
        policy_(budget.vector<RowId>(matrix_.state_count(), no_row)),
        regrets_(budget.vector<double>(matrix_.row_count(), infinity)) {}

  Vector<RowId> run() && {
    for (const StateId state : matrix_.states()) {
      if (!is_terminal(state)) choose_greedily(state);
    }
    budget_.spend(work_per_edge * matrix_.size());
    // Circling never raises a minimum, unless it has an infinite value.
    if (!objective_.is_maximum && objective_.divergence == Divergence::KeepsRewards)
      return std::move(policy_);
    predecessors_.emplace(matrix_, budget_);
    search_backward([&](StateId state) { return is_destination(state); },
                    [&](RowId row) { return regrets_[row]; });
    if (objective_.is_maximum && std::ranges::count(values_, infinity, &Bounds::lower) > 0) attain_infinity();
    return std::move(policy_);
  }

 private:
  bool is_terminal(StateId state) const { return problem_.is_terminal[state] != 0; }
  double value(StateId state) const { return attained_bound(values_[state], objective_.is_maximum); }

  bool is_destination(StateId state) const {
    if (objective_.is_probability) return is_terminal(state) && value(state) > 0;
    return is_terminal(state) || (objective_.divergence == Divergence::KeepsRewards && value(state) == 0);
  }

  /// Rounding must neither hide nor feign a probability of 1.
  double value_of_row(RowId row) const {
    const double sum = problem_.reward(row) +
                       attained_bound(matrix_.expectation(row, values_.data()), objective_.is_maximum);
    if (!objective_.is_probability) return sum;
    return leads_to_certainty(matrix_, row, values_.data()) ? 1 : std::min(sum, 1 - unit_roundoff);
  }

  /// The regret of a row is how far it is from the best, as a share of the larger value. It stays infinite
  /// for a row that would give up a finite value or a probability of 1, and in a state of infinite value.
  void choose_greedily(StateId state) {
    double best = 0;
    for (const RowId row : matrix_.rows(state)) {
      const double own = regrets_[row] = value_of_row(row);
      if (policy_[state] != no_row && (objective_.is_maximum ? own <= best : own >= best)) continue;
      policy_[state] = row;
      best = own;
    }
    for (const RowId row : matrix_.rows(state)) {
      const double own = regrets_[row];
      const double larger = std::max(own, best);
      if (larger == infinity || (objective_.is_probability && value(state) == 1 && own < 1)) {
        regrets_[row] = infinity;
      } else {
        regrets_[row] = own == best ? 0 : std::abs(own - best) / larger;
      }
    }
  }

  /// Gives each state that can reach a destination a row that may lead nearer to one. As in Prim's algorithm,
  /// the row of least finite regret comes first, so no tolerance has to say which rows count as optimal.
  /// Among equal regrets the search is breadth first, which keeps the runs short.
  void search_backward(const auto& is_destination, const auto& regret_of) {
    using Candidate = std::tuple<double, std::uint32_t, RowId>;  // The regret, the distance and the row.
    std::priority_queue<Candidate, Vector<Candidate>, std::greater<>> candidates({},
                                                                                 budget_.vector<Candidate>());
    Membership is_reached = budget_.vector<std::uint8_t>();
    for (const StateId state : matrix_.states()) is_reached.push_back(is_destination(state) ? 1 : 0);
    const auto offer_rows_into = [&](StateId state, std::uint32_t distance) {
      for (const RowId row : predecessors_->rows_into(state)) {
        const StateId owner = predecessors_->owner(row);
        if (is_reached[owner] == 0 && !is_terminal(owner) && regret_of(row) < infinity)
          candidates.emplace(regret_of(row), distance + 1, row);
      }
    };
    for (const StateId state : matrix_.states()) {
      if (is_reached[state] != 0) offer_rows_into(state, 0);
    }
    while (!candidates.empty()) {
      const auto [regret, distance, row] = candidates.top();
      candidates.pop();
      const StateId owner = predecessors_->owner(row);
      if (std::exchange(is_reached[owner], 1) != 0) continue;
      policy_[owner] = row;
      offer_rows_into(owner, distance);
    }
    budget_.spend(4 * work_per_edge * matrix_.size());
  }

  /// A maximum is infinite where a run may get into an end component that avoids the terminal states. If such
  /// a run keeps its rewards, the component must have a row with a reward, to which the run always returns.
  void attain_infinity() {
    const EndComponents components = maximal_end_components(
        matrix_, *predecessors_, [&](RowId row) { return !is_terminal(predecessors_->owner(row)); }, budget_);
    Membership is_anchor = budget_.vector<std::uint8_t>(matrix_.state_count());
    Membership has_anchor = budget_.vector<std::uint8_t>(components.count);
    for (RowId row = 0; row < matrix_.row_count(); ++row) {
      if (components.has_row[row] == 0 ||
          (objective_.divergence == Divergence::KeepsRewards && problem_.reward(row) == 0))
        continue;
      const StateId owner = predecessors_->owner(row);
      policy_[owner] = row;
      is_anchor[owner] = has_anchor[components.component_of[owner]] = 1;
    }
    search_backward([&](StateId state) { return is_anchor[state] != 0; },
                    [&](RowId row) {
                      const StateId component = components.component_of[predecessors_->owner(row)];
                      const bool must_stay = component != no_state && has_anchor[component] != 0;
                      return must_stay && components.has_row[row] == 0 ? infinity : 0;
                    });
  }

  const TotalRewardProblem& problem_;
  const SparseMatrix& matrix_;
  Objective objective_;
  std::span<const Bounds> values_;
  Budget& budget_;
  Vector<RowId> policy_;
  Vector<double> regrets_;  // Indexed by row.
  std::optional<Predecessors> predecessors_;
};

}  // namespace

Vector<RowId> optimal_policy(const TotalRewardProblem& problem, std::span<const Bounds> values,
                             Budget& budget) {
  return PolicyExtraction(problem, values, budget).run();
}

Bounds value_of_policy(const TotalRewardProblem& problem, std::span<const Bounds> values,
                       std::span<const RowId> policy, StateId state, Budget& budget) {
  SparseMatrix chain(budget, problem.matrix.rounding_error());
  Vector<double> rewards = budget.vector<double>();
  Vector<Bounds> chain_values = budget.vector<Bounds>();
  for (const StateId source : problem.matrix.states()) {
    chain_values.push_back(Bounds::exactly(attained_bound(values[source], problem.objective.is_maximum)));
    if (const RowId row = policy[source]; row != no_row) {
      chain.copy_row(problem.matrix, row);
      rewards.push_back(problem.reward(row));
    }
    chain.end_group(source);
  }
  solve({chain, problem.is_terminal, rewards, problem.objective}, chain_values, budget);
  return chain_values[state];
}

}  // namespace assay::numeric
