#include "kernel/numeric/algorithms/total_reward.h"

#include "kernel/numeric/algorithms/bellman_system.h"
#include "kernel/numeric/algorithms/qualitative_reduction.h"
#include "kernel/statespace/strongly_connected_components.h"

namespace assay::numeric {
namespace {

/// Solves one strongly connected component at a time, after all those that it can reach. Many models are
/// nearly acyclic, and then most states are solved in one step.
class TopologicalSolver {
 public:
  /// `is_reduced` says that the problem comes from `reduce_qualitatively`.
  TopologicalSolver(const TotalRewardProblem& problem, std::span<Bounds> values, bool is_reduced,
                    Budget& budget)
      : problem_(problem),
        matrix_(problem.matrix),
        objective_(problem.objective),
        values_(values),
        is_reduced_(is_reduced),
        budget_(budget),
        round_(matrix_.rounding_error()),
        members_(budget.vector<StateId>()),
        local_of_(budget.vector<StateId>()) {}

  void run() {
    const auto visit = [&](std::span<const StateId> members) {
      if (members.size() > 1) {
        solve_component(members);
      } else if (problem_.is_terminal[members.front()] == 0) {
        solve_state(members.front());
      }
    };
    statespace::for_each_scc(TransitionGraph{matrix_, problem_.is_terminal}, visit, {}, budget_.memory());
  }

 private:
  Bounds clamped(const Bounds& value) const {
    return objective_.is_probability ? Bounds{value.lower, std::min(value.upper, 1.0)} : value;
  }

  /// The value of staying for ever among rows that have some reward or none.
  Bounds value_of_staying(bool has_reward) const {
    return Bounds::exactly(has_reward || objective_.divergence == Divergence::IsInfinite ? infinity : 0);
  }

  /// A row with a self-loop is repeated until it leaves, which divides it by the probability of leaving.
  void solve_state(StateId state) {
    Bounds best = worst_value(objective_.is_maximum);
    for (const RowId row : matrix_.rows(state)) {
      Bounds sum = Bounds::exactly(problem_.reward(row));
      const double leaves = matrix_.leaving_probability(row, state);
      bool is_certain = objective_.is_probability;
      for (const std::size_t entry : matrix_.entries(row)) {
        const StateId target = matrix_.target(entry);
        if (target == state) continue;
        sum = sum + matrix_.probability(entry) * values_[target];
        is_certain = is_certain && values_[target].lower == 1;
      }
      Bounds value = Bounds::exactly(1);
      if (leaves == 0) {
        value = value_of_staying(sum.upper > 0);
      } else if (!is_certain) {
        value = round_((1 / leaves) * sum);
      }
      best = optimum_of(best, value, objective_.is_maximum);
    }
    values_[state] = clamped(best);
    budget_.spend(work_per_edge * static_cast<Work>(matrix_.successors(state).size() + 2));
  }

  void solve_component(std::span<const StateId> members) {
    // States are numbered breadth first, so in descending order most come after their successors. A
    // reduced problem has that order already.
    members_.assign(members.begin(), members.end());
    std::ranges::sort(members_);
    if (!is_reduced_) std::ranges::reverse(members_);
    local_of_.resize(matrix_.state_count(), no_state);
    for (StateId local = 0; local < members.size(); ++local) local_of_[members_[local]] = local;
    const bool has_choices =
        std::ranges::any_of(members, [&](StateId state) { return matrix_.rows(state).size() > 1; });
    if (has_choices && !is_reduced_) {
      reduce_and_solve();
    } else if (const std::optional<Bounds> common = is_reduced_ ? std::nullopt : value_from_graph()) {
      for (const StateId state : members) values_[state] = *common;
    } else {
      const Vector<Bounds> solution = solve(bellman_system(), budget_);
      for (const StateId state : members) values_[state] = clamped(solution[local_of_[state]]);
    }
    for (const StateId state : members_) local_of_[state] = no_state;
  }

  /// In a component without choices, all states have the value 0, 1 or infinity if one has.
  std::optional<Bounds> value_from_graph() const {
    bool has_reward = false;
    Bounds hull{infinity, 0};  // Of the values that the exits lead to.
    bool has_exit = false;
    for (const StateId state : members_) {
      has_reward = has_reward || problem_.reward(matrix_.rows(state).front()) > 0;
      for (const StateId target : matrix_.successors(state)) {
        if (local_of_[target] != no_state) continue;
        has_exit = true;
        hull = {std::min(hull.lower, values_[target].lower), std::max(hull.upper, values_[target].upper)};
      }
    }
    if (!has_exit) return value_of_staying(has_reward);
    if (hull.upper == infinity) return Bounds::exactly(infinity);
    // Without rewards, each value is a mean of those of the exits.
    const bool is_narrow = hull.upper - hull.lower <= hull.lower * matrix_.rounding_error() * 1024;
    return !has_reward && is_narrow ? std::optional(hull) : std::nullopt;
  }

  BellmanSystem bellman_system() const {
    BellmanSystem system{SparseMatrix(budget_, matrix_.rounding_error()), budget_.vector<Bounds>(),
                         budget_.vector<double>(), objective_.is_maximum, objective_.is_probability};
    for (const StateId state : members_) {
      for (const RowId row : matrix_.rows(state)) {
        const double leaves = matrix_.leaving_probability(row, state);
        if (leaves == 0) continue;  // The reduction has left such a row only where it is the worst.
        Bounds constant = Bounds::exactly(problem_.reward(row) / leaves);
        double exit = 0;
        for (const std::size_t entry : matrix_.entries(row)) {
          const StateId target = matrix_.target(entry);
          const double probability = matrix_.probability(entry) / leaves;
          if (local_of_[target] == no_state) {
            constant = constant + probability * values_[target];
            exit += probability;
          } else if (target != state) {
            system.matrix.add_entry(local_of_[target], probability);
          }
        }
        system.matrix.end_row();
        system.constants.push_back(constant);
        system.exits.push_back(exit);
      }
      system.matrix.end_group(local_of_[state]);
    }
    budget_.spend(2 * work_per_edge * system.matrix.size());
    return system;
  }

  /// Copies the component, with the targets of its exits as terminal states. Those are appended to
  /// `members_`.
  Subproblem extract_component() {
    Subproblem component(problem_, budget_);
    const auto size = static_cast<StateId>(members_.size());
    for (StateId local = 0; local < size; ++local) {
      for (const RowId row : matrix_.rows(members_[local])) {
        for (const std::size_t entry : matrix_.entries(row)) {
          StateId& target = local_of_[matrix_.target(entry)];
          if (target == no_state) {
            target = static_cast<StateId>(members_.size());
            members_.push_back(matrix_.target(entry));
          }
          component.matrix.add_entry(target, matrix_.probability(entry));
        }
        component.matrix.end_row();
        if (!problem_.rewards.empty()) component.rewards.push_back(problem_.rewards[row]);
      }
      component.matrix.end_group(local);
    }
    component.matrix.grow_to(static_cast<StateId>(members_.size()));
    for (const StateId state : members_) {
      component.is_terminal.push_back(local_of_[state] < size ? 0 : 1);
      component.values.push_back(values_[state]);
    }
    budget_.spend(2 * work_per_edge * component.matrix.size());
    return component;
  }

  void reduce_and_solve() {
    const std::size_t size = members_.size();
    auto [reduced, image_of] = reduce_qualitatively(extract_component(), budget_);
    TopologicalSolver(reduced.problem(), reduced.values, true, budget_).run();
    for (StateId local = 0; local < size; ++local) values_[members_[local]] = reduced.values[image_of[local]];
  }

  TotalRewardProblem problem_;
  const SparseMatrix& matrix_;
  Objective objective_;
  std::span<Bounds> values_;
  bool is_reduced_;
  Budget& budget_;
  OutwardRounding round_;
  Vector<StateId> members_;   // The states of the current component.
  Vector<StateId> local_of_;  // The position of each state in `members_`, or `no_state`.
};

}  // namespace

void solve(const TotalRewardProblem& problem, std::span<Bounds> values, Budget& budget) {
  TopologicalSolver(problem, values, false, budget).run();
}

}  // namespace assay::numeric
