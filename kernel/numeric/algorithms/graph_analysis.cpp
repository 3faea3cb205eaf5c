#include "kernel/numeric/algorithms/graph_analysis.h"

#include <numeric>

#include "kernel/numeric/algorithms/bottom_components.h"
#include "kernel/statespace/strongly_connected_components.h"

namespace assay::numeric {
namespace {

/// Returns the graph of the remaining rows of `states`. Its node i is `states[i]`.
statespace::SparseGraph<StateId> graph_of(const SparseMatrix& matrix, const SubMdp& remaining,
                                          const Vector<StateId>& states, Vector<StateId>& node_of,
                                          Budget& budget) {
  for (StateId node = 0; node < states.size(); ++node) node_of[states[node]] = node;
  statespace::SparseGraph<StateId> graph(budget.memory());
  std::vector<StateId> edges;
  for (const StateId state : states) {
    edges.clear();
    for (const RowId row : matrix.rows(state)) {
      if (!remaining.has_row(row)) continue;
      for (const StateId target : matrix.targets(row)) edges.push_back(node_of[target]);
    }
    graph.add_node(edges);
    budget.spend(2 * work_per_edge * static_cast<Work>(edges.size()));
  }
  return graph;
}

EndComponents bottom_components(const SparseMatrix& matrix, Budget& budget) {
  EndComponents found{budget.vector<StateId>(matrix.state_count(), no_state),
                      budget.vector<std::uint8_t>(matrix.row_count())};
  const Membership none = budget.vector<std::uint8_t>(matrix.state_count());
  const auto visit = [&](std::span<const StateId> members) {
    if (matrix.rows(members.front()).empty()) return;
    for (const StateId state : members) {
      found.component_of[state] = found.count;
      found.has_row[matrix.rows(state).front()] = 1;
    }
    ++found.count;
  };
  for_each_bottom_component(TransitionGraph{matrix, none}, visit, budget);
  budget.spend(work_per_edge * matrix.size());
  return found;
}

}  // namespace

Predecessors::Predecessors(const SparseMatrix& matrix, Budget& budget)
    : starts_(budget.vector<std::size_t>(std::size_t{matrix.state_count()} + 1)),
      rows_(budget.vector<RowId>(matrix.entry_count())),
      owners_(budget.vector<StateId>(matrix.row_count())) {
  for (std::size_t entry = 0; entry < matrix.entry_count(); ++entry) ++starts_[matrix.target(entry)];
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  for (const StateId state : matrix.states()) {
    for (const RowId row : matrix.rows(state)) {
      owners_[row] = state;
      for (const StateId target : matrix.targets(row)) rows_[--starts_[target]] = row;
    }
  }
  budget.spend(work_per_edge * matrix.size());
}

SubMdp::SubMdp(const SparseMatrix& matrix, const Predecessors& predecessors, Needs needs, Budget& budget)
    : matrix_(matrix),
      predecessors_(predecessors),
      needs_(needs),
      budget_(budget),
      has_state_(budget.vector<std::uint8_t>(matrix.state_count(), 1)),
      has_row_(budget.vector<std::uint8_t>(matrix.row_count(), 1)),
      row_counts_(budget.vector<RowId>(matrix.state_count())),
      removed_(budget.vector<StateId>()) {
  for (const StateId state : matrix.states())
    row_counts_[state] = static_cast<RowId>(matrix.rows(state).size());
  budget.spend(work_per_edge * matrix.size());
}

void SubMdp::mark_state(StateId state) {
  if (std::exchange(has_state_[state], 0) == 0) return;
  for (const RowId row : matrix_.rows(state)) has_row_[row] = 0;
  removed_.push_back(state);
}

void SubMdp::mark_row(RowId row) {
  if (std::exchange(has_row_[row], 0) == 0) return;
  const StateId owner = predecessors_.owner(row);
  if (--row_counts_[owner] == 0 || needs_ == Needs::AllRows) mark_state(owner);
}

void SubMdp::propagate() {
  while (!removed_.empty()) {
    const StateId state = removed_.back();
    removed_.pop_back();
    for (const RowId row : predecessors_.rows_into(state)) mark_row(row);
  }
}

void SubMdp::remove_state(StateId state) {
  mark_state(state);
  propagate();
}

void SubMdp::remove_row(RowId row) {
  mark_row(row);
  propagate();
}

void SubMdp::keep_almost_sure_reach(const Membership& is_goal) {
  for (bool has_changed = true; has_changed;) {
    Membership reaches = budget_.vector<std::uint8_t>(matrix_.state_count());
    Vector<StateId> queue = budget_.vector<StateId>();
    const auto reach = [&](StateId state) {
      if (std::exchange(reaches[state], 1) == 0) queue.push_back(state);
    };
    for (const StateId state : matrix_.states()) {
      if (is_goal[state] != 0 && has_state(state)) reach(state);
    }
    // NOLINTNEXTLINE(modernize-loop-convert): the queue grows in the loop.
    for (std::size_t next = 0; next < queue.size(); ++next) {
      for (const RowId row : predecessors_.rows_into(queue[next])) {
        if (has_row(row)) reach(predecessors_.owner(row));
      }
    }
    has_changed = false;
    for (const StateId state : matrix_.states()) {
      if (!has_state(state) || reaches[state] != 0) continue;
      has_changed = true;
      remove_state(state);
    }
    budget_.spend(work_per_edge * matrix_.size());
  }
}

// Each round finds the strongly connected components of the candidates, and removes the rows that leave their
// component. A component that loses nothing is a maximal end component.
EndComponents maximal_end_components(const SparseMatrix& matrix, const Predecessors& predecessors,
                                     const std::function<bool(RowId)>& is_allowed, Budget& budget) {
  SubMdp remaining(matrix, predecessors, SubMdp::Needs::SomeRow, budget);
  for (const StateId state : matrix.states()) {
    if (matrix.rows(state).empty()) remaining.remove_state(state);
    for (const RowId row : matrix.rows(state)) {
      if (remaining.has_row(row) && !is_allowed(row)) remaining.remove_row(row);
    }
  }
  EndComponents found{budget.vector<StateId>(matrix.state_count(), no_state),
                      budget.vector<std::uint8_t>(matrix.row_count())};
  Vector<StateId> candidates = budget.vector<StateId>();
  std::ranges::copy_if(matrix.states(), std::back_inserter(candidates),
                       [&](StateId state) { return remaining.has_state(state); });
  Vector<StateId> node_of = budget.vector<StateId>(matrix.state_count());
  while (!candidates.empty()) {
    const auto graph = graph_of(matrix, remaining, candidates, node_of, budget);
    Vector<StateId> scc_of = budget.vector<StateId>(candidates.size());
    StateId scc_count = 0;
    const auto number = [&](std::span<const StateId> nodes) {
      for (const StateId node : nodes) scc_of[node] = scc_count;
      ++scc_count;
    };
    statespace::for_each_scc(graph, number, {}, budget.memory());

    Membership has_shrunk = budget.vector<std::uint8_t>(scc_count);
    Vector<RowId> leaving = budget.vector<RowId>();
    for (const StateId state : candidates) {
      const StateId scc = scc_of[node_of[state]];
      const auto is_inside = [&](StateId target) { return scc_of[node_of[target]] == scc; };
      for (const RowId row : matrix.rows(state)) {
        if (!remaining.has_row(row) || std::ranges::all_of(matrix.targets(row), is_inside)) continue;
        leaving.push_back(row);
        has_shrunk[scc] = 1;
      }
    }
    for (const RowId row : leaving) remaining.remove_row(row);

    Vector<StateId> component_of_scc = budget.vector<StateId>(scc_count, no_state);
    std::erase_if(candidates, [&](StateId state) {
      const StateId scc = scc_of[node_of[state]];
      if (has_shrunk[scc] != 0) return !remaining.has_state(state);
      if (component_of_scc[scc] == no_state) component_of_scc[scc] = found.count++;
      found.component_of[state] = component_of_scc[scc];
      return true;
    });
  }
  for (RowId row = 0; row < matrix.row_count(); ++row) found.has_row[row] = remaining.has_row(row) ? 1 : 0;
  return found;
}

EndComponents maximal_end_components(const SparseMatrix& matrix, Budget& budget) {
  if (!matrix.has_choices()) return bottom_components(matrix, budget);
  return maximal_end_components(matrix, Predecessors(matrix, budget), [](RowId) { return true; }, budget);
}

void attract(const Predecessors& predecessors, std::span<const RowId> goal_rows, std::span<RowId> policy,
             Budget& budget) {
  Membership is_settled = budget.vector<std::uint8_t>(policy.size());
  Vector<RowId> own_rows = budget.vector<RowId>();
  Vector<RowId> other_rows = budget.vector<RowId>();
  const auto offer = [&](RowId row) {
    (policy[predecessors.owner(row)] == row ? own_rows : other_rows).push_back(row);
  };
  std::ranges::for_each(goal_rows, offer);
  while (!own_rows.empty() || !other_rows.empty()) {
    Vector<RowId>& rows = own_rows.empty() ? other_rows : own_rows;
    const RowId row = rows.back();
    rows.pop_back();
    const StateId state = predecessors.owner(row);
    if (std::exchange(is_settled[state], 1) != 0) continue;
    policy[state] = row;
    std::ranges::for_each(predecessors.rows_into(state), offer);
  }
}

Membership states_with_a_chance(const TransitionGraph& graph, const Membership& is_goal, bool is_maximum,
                                Budget& budget) {
  const SparseMatrix& matrix = graph.matrix;
  if (is_maximum || !matrix.has_choices()) return states_that_may_reach(graph, is_goal, budget);
  // A state has a chance under every scheduler once each of its rows has a target that has one.
  const Predecessors predecessors(matrix, budget);
  Membership has_chance(is_goal, &budget.memory());
  Membership is_row_hit = budget.vector<std::uint8_t>(matrix.row_count());
  Vector<RowId> hit_counts = budget.vector<RowId>(matrix.state_count());
  Vector<StateId> pending = budget.vector<StateId>();
  std::ranges::copy_if(matrix.states(), std::back_inserter(pending),
                       [&](StateId state) { return is_goal[state] != 0; });
  while (!pending.empty()) {
    const StateId state = pending.back();
    pending.pop_back();
    for (const RowId row : predecessors.rows_into(state)) {
      const StateId owner = predecessors.owner(row);
      if (graph.is_terminal[owner] != 0 || std::exchange(is_row_hit[row], 1) != 0 ||
          ++hit_counts[owner] < matrix.rows(owner).size())
        continue;
      has_chance[owner] = 1;
      pending.push_back(owner);
    }
  }
  budget.spend(work_per_edge * matrix.size());
  return has_chance;
}

Membership states_that_may_reach(const TransitionGraph& graph, const Membership& is_goal, Budget& budget) {
  Membership reaches = budget.vector<std::uint8_t>(graph.size());
  const auto visit = [&](std::span<const StateId> members) {
    const bool has_path = std::ranges::any_of(members, [&](StateId state) {
      return is_goal[state] != 0 ||
             std::ranges::any_of(graph[state], [&](StateId target) { return reaches[target] != 0; });
    });
    for (const StateId state : members) reaches[state] = has_path ? 1 : 0;
  };
  statespace::for_each_scc(graph, visit, {}, budget.memory());
  budget.spend(work_per_edge * graph.matrix.size());
  return reaches;
}

}  // namespace assay::numeric
