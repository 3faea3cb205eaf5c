#include "kernel/numeric/algorithms/state_elimination.h"

#include <queue>

namespace assay::numeric {
namespace {

constexpr Work work_per_entry = 6;
constexpr Work work_per_state = 300;
/// Relative errors are bounded only as long as no product is near the range of denormal numbers.
constexpr double min_product = 1e-290;

}  // namespace

/// Holds the part of the chain that has not been eliminated yet.
class StateElimination::Eliminator {
 public:
  Eliminator(StateElimination& result, StateId state_count, Budget& budget)
      : result_(result),
        rows_(state_count, &budget.memory()),
        predecessors_(state_count, &budget.memory()),
        predecessor_counts_(budget.vector<StateId>(state_count)),
        exits_(budget.vector<double>(state_count)),
        is_eliminated_(budget.vector<std::uint8_t>(state_count)),
        position_of_(budget.vector<StateId>(state_count, no_state)) {}

  void set_row(StateId state, std::span<const Entry> entries, double exit) {
    add_to_row(state, entries, 1);
    exits_[state] = exit;
  }

  /// The number of entries that eliminating the state may create (Markowitz's criterion).
  std::uint64_t cost(StateId state) const { return rows_[state].size() * predecessor_counts_[state]; }

  /// Redirects the transitions into the state to its successors. Returns false if that is impossible.
  bool eliminate(StateId state) {
    Vector<Entry>& row = rows_[state];
    double row_sum = exits_[state];
    for (const Entry& entry : row) row_sum += entry.probability;
    if (row_sum == 0) return false;
    const double exit = exits_[state] / row_sum;
    double least = exit > 0 ? exit : 1;
    for (Entry& entry : row) {
      least = std::min(least, entry.probability /= row_sum);
      --predecessor_counts_[entry.state];
    }
    is_eliminated_[state] = 1;

    Vector<Entry>& recorded = result_.entries_;
    const std::size_t first_predecessor = recorded.size();
    for (const StateId predecessor : predecessors_[state]) {
      if (is_eliminated_[predecessor] != 0) continue;
      Vector<Entry>& changed = rows_[predecessor];
      const auto entry = std::ranges::find(changed, state, &Entry::state);
      const double probability = entry->probability;
      if (probability * least < min_product) return false;
      *entry = changed.back();
      changed.pop_back();
      add_to_row(predecessor, row, probability);
      exits_[predecessor] += probability * exit;
      recorded.push_back({predecessor, probability});
    }
    const std::size_t first_successor = recorded.size();
    recorded.insert(recorded.end(), row.begin(), row.end());
    result_.pivots_.push_back({state, row_sum, first_predecessor, first_successor, recorded.size()});
    // Each predecessor's row has changed, and the back substitution will add up this one.
    result_.relative_error_ +=
        2 * unit_roundoff * static_cast<double>((first_successor - first_predecessor + 1) * (row.size() + 4));
    row.clear();
    row.shrink_to_fit();
    predecessors_[state].clear();
    predecessors_[state].shrink_to_fit();
    return true;
  }

  Work take_work() { return std::exchange(work_, 0); }

 private:
  /// Adds a multiple of the entries to the state's row. An entry for the state itself is dropped.
  void add_to_row(StateId state, std::span<const Entry> entries, double factor) {
    Vector<Entry>& row = rows_[state];
    for (StateId i = 0; i < row.size(); ++i) position_of_[row[i].state] = i;
    for (const auto& [target, probability] : entries) {
      if (target == state) continue;
      if (position_of_[target] == no_state) {
        position_of_[target] = static_cast<StateId>(row.size());
        row.push_back({target, 0});
        predecessors_[target].push_back(state);
        ++predecessor_counts_[target];
      }
      row[position_of_[target]].probability += factor * probability;
    }
    for (const Entry& entry : row) position_of_[entry.state] = no_state;
    work_ += work_per_entry * static_cast<Work>(row.size() + entries.size());
  }

  StateElimination& result_;
  Vector<Vector<Entry>> rows_;
  Vector<Vector<StateId>> predecessors_;  // They include states that have been eliminated.
  Vector<StateId> predecessor_counts_;
  Vector<double> exits_;
  Membership is_eliminated_;
  Vector<StateId> position_of_;  // Scratch space for `add_to_row`.
  Work work_ = 0;
};

std::optional<StateElimination> StateElimination::factorise(const SparseMatrix& matrix,
                                                            std::span<const RowId> rows,
                                                            std::span<const double> exits, StateId sink,
                                                            Work max_work, Budget& budget) {
  if (work_per_state * matrix.state_count() > max_work) return std::nullopt;
  const Work end = budget.spent() + max_work;
  StateElimination result(budget);
  result.relative_error_ = 2 * matrix.rounding_error() * matrix.state_count();
  Eliminator eliminator(result, matrix.state_count(), budget);
  std::vector<Entry> entries;
  for (const StateId state : matrix.states()) {
    entries.clear();
    double exit = exits.empty() ? 0 : exits[rows[state]];
    for (const std::size_t entry : matrix.entries(rows[state])) {
      if (matrix.target(entry) == sink) {
        exit += matrix.probability(entry);
      } else {
        entries.push_back({matrix.target(entry), matrix.probability(entry)});
      }
    }
    eliminator.set_row(state, entries, exit);
  }

  // A state's cost is brought up to date only when it comes first in the queue.
  using Candidate = std::pair<std::uint64_t, StateId>;
  Vector<Candidate> candidates = budget.vector<Candidate>();
  for (const StateId state : matrix.states()) candidates.emplace_back(eliminator.cost(state), state);
  std::priority_queue queue(std::greater<>(), std::move(candidates));
  while (!queue.empty()) {
    const auto [cost, state] = queue.top();
    queue.pop();
    if (eliminator.cost(state) > cost) {
      queue.emplace(eliminator.cost(state), state);
      continue;
    }
    // Costs tend to grow, so the remaining states will take at least as much each, until few are left.
    const Work forecast = work_per_entry * static_cast<Work>(cost) * static_cast<Work>(queue.size()) / 3;
    if (budget.spent() + forecast > end || !eliminator.eliminate(state)) return std::nullopt;
    budget.spend(eliminator.take_work() + work_per_state);
  }
  // The errors multiply, and exp(e) - 1 < 2 e for a small e.
  result.relative_error_ *= 2;
  return result.relative_error_ < 1e-3 ? std::optional(std::move(result)) : std::nullopt;
}

bool StateElimination::solve(std::span<double> values) const {
  bool is_in_range = true;
  const auto times = [&](double probability, double value) {
    const double product = probability * value;
    is_in_range = is_in_range && (value == 0 || (product >= min_product && product < 1 / min_product));
    return product;
  };
  for (const Pivot& pivot : pivots_) {
    const double value = values[pivot.state] = times(1 / pivot.row_sum, values[pivot.state]);
    for (std::size_t i = pivot.first_predecessor; i < pivot.first_successor; ++i)
      values[entries_[i].state] += times(entries_[i].probability, value);
  }
  for (const Pivot& pivot : std::views::reverse(pivots_)) {
    for (std::size_t i = pivot.first_successor; i < pivot.end; ++i)
      values[pivot.state] += times(entries_[i].probability, values[entries_[i].state]);
  }
  return is_in_range;
}

}  // namespace assay::numeric
