#pragma once

#include <bit>
#include <ranges>
#include <span>

#include "kernel/numeric/algorithms/bounds.h"
#include "kernel/numeric/algorithms/growing_array.h"
#include "kernel/statespace/sparse_graph.h"

namespace assay::numeric {

using StateId = statespace::NodeId;
using RowId = std::uint32_t;
inline constexpr StateId no_state = statespace::no_node;
/// Says of each state, or of each row, whether it belongs to a set. Threads may write different elements.
using Membership = Vector<std::uint8_t>;

/// The transition probabilities of a Markov decision process, in compressed sparse row form. Each state has a
/// group of rows, one for each of its choices, and a row is a distribution over the successor states. In a
/// Markov chain, no state has more than one row.
///
/// An entry is one transition of a row: a target state and its probability. A state without rows is one whose
/// successors have not been computed, or do not matter.
class SparseMatrix {
 public:
  /// `rounding_error` is explained at the function of that name.
  SparseMatrix(Budget& budget, double rounding_error)
      : groups_(budget.vector<RowGroup>()),
        row_starts_(budget),
        targets_(budget),
        probabilities_(budget),
        rounding_error_(rounding_error) {
    row_starts_.push_back(0);
  }

  StateId state_count() const { return static_cast<StateId>(groups_.size()); }
  RowId row_count() const { return static_cast<RowId>(row_starts_.size() - 1); }
  std::size_t entry_count() const { return targets_.size(); }
  /// The work of one multiplication by the matrix.
  Work size() const { return static_cast<Work>(entry_count() + 2 * std::size_t{row_count()}); }
  bool has_choices() const { return has_choices_; }
  /// Bounds the relative error of a row's product with non-negative values. It includes the error of the
  /// stored probabilities, and that of dividing the row by a sum of some of them.
  double rounding_error() const { return rounding_error_; }

  auto states() const { return std::views::iota(StateId{0}, state_count()); }
  auto rows(StateId state) const { return std::views::iota(groups_[state].first, groups_[state].end); }
  auto entries(RowId row) const { return std::views::iota(row_starts_[row], row_starts_[row + 1]); }
  StateId target(std::size_t entry) const { return targets_[entry]; }
  double probability(std::size_t entry) const { return probabilities_[entry]; }
  std::span<const StateId> targets(RowId row) const { return targets_between(row, row + 1); }
  /// The targets of all rows of the state.
  std::span<const StateId> successors(StateId state) const {
    return targets_between(groups_[state].first, groups_[state].end);
  }

  /// The probability that the row leads to another state than its owner. Nothing is subtracted for it.
  double leaving_probability(RowId row, StateId owner) const {
    double sum = 0;
    for (const std::size_t entry : entries(row)) sum += targets_[entry] != owner ? probabilities_[entry] : 0;
    return sum;
  }

  /// Returns the expected value after taking the row, rounded to nearest.
  template <class Value>
  Value expectation(RowId row, const Value* values) const {
    Value sum{};
    for (const std::size_t entry : entries(row)) sum = sum + probabilities_[entry] * values[targets_[entry]];
    return sum;
  }

  // A matrix is built by adding entries, ending each row, and ending each group. Groups may come in any
  // order.

  void add_entry(StateId target, double probability) {
    targets_.push_back(target);
    probabilities_.push_back(probability);
  }
  void add_entries(std::span<const StateId> targets, std::span<const double> probabilities) {
    targets_.append(targets);
    probabilities_.append(probabilities);
  }
  /// Makes a row of the next `size` entries, or else of all that are not yet in a row.
  void end_row(std::size_t size) {
    if (row_starts_.size() == UINT32_MAX) throw std::bad_alloc();
    row_starts_.push_back(row_starts_.back() + size);
  }
  void end_row() { end_row(targets_.size() - row_starts_.back()); }
  /// Adds a row of another matrix, and ends it.
  void copy_row(const SparseMatrix& other, RowId row) {
    const std::span<const StateId> copied = other.targets(row);
    add_entries(copied, {other.probabilities_.data() + other.row_starts_[row], copied.size()});
    end_row();
  }
  /// Gives the state the rows that have been ended since the last call.
  void end_group(StateId state) {
    if (state >= groups_.size()) groups_.resize(std::size_t{state} + 1);
    groups_[state] = {grouped_rows_, row_count()};
    has_choices_ = has_choices_ || row_count() - grouped_rows_ > 1;
    grouped_rows_ = row_count();
  }
  /// Adds states without rows.
  void grow_to(StateId state_count) { groups_.resize(state_count); }
  void set_rounding_error(double error) { rounding_error_ = error; }

 private:
  struct RowGroup {
    RowId first = 0, end = 0;
  };

  std::span<const StateId> targets_between(RowId first, RowId end) const {
    return {targets_.data() + row_starts_[first], targets_.data() + row_starts_[end]};
  }

  Vector<RowGroup> groups_;
  GrowingArray<std::size_t> row_starts_;
  GrowingArray<StateId> targets_;
  GrowingArray<double> probabilities_;
  RowId grouped_rows_ = 0;
  bool has_choices_ = false;
  double rounding_error_;
};

/// Whether every target of the row has the value 1. The row then has exactly the value 1 too, which its
/// rounded sum would not show.
inline bool leads_to_certainty(const SparseMatrix& matrix, RowId row, const Bounds* values) {
  return std::ranges::all_of(matrix.targets(row), [&](StateId target) { return values[target].lower == 1; });
}

/// A matrix as the graph that statespace::for_each_scc takes. A terminal state is one where the question
/// ends, such as a goal, so its edges are left out.
struct TransitionGraph {
  const SparseMatrix& matrix;
  const Membership& is_terminal;

  StateId size() const { return matrix.state_count(); }
  std::span<const StateId> operator[](StateId state) const {
    return is_terminal[state] != 0 ? std::span<const StateId>() : matrix.successors(state);
  }
};

/// Divides the states of a matrix into consecutive blocks, which threads can update at the same time. The
/// blocks depend on the matrix alone.
class StateBlocks {
 public:
  StateBlocks(std::size_t state_count, Work work, Work min_work_per_block)
      : state_count_(state_count),
        count_(static_cast<std::size_t>(std::clamp<Work>(work / min_work_per_block, 1, max_blocks))) {
    count_ = std::bit_floor(count_);
  }

  std::size_t count() const { return count_; }
  auto operator[](std::size_t block) const { return std::views::iota(first(block), first(block + 1)); }
  StateId first(std::size_t block) const { return static_cast<StateId>(state_count_ * block / count_); }

 private:
  static constexpr Work max_blocks = 128;

  std::size_t state_count_, count_;
};

}  // namespace assay::numeric
