#pragma once

#include "kernel/numeric/algorithms/sparse_matrix.h"

namespace assay::numeric {

/// Sweeps over the states of a matrix and updates their values in place, on several threads. Within a block
/// of states, an update sees the new values of the earlier states. It sees other blocks as they were before
/// the sweep, so the result does not depend on the threads.
template <class Value>
class GaussSeidel {
 public:
  GaussSeidel(const SparseMatrix& matrix, Budget& budget)
      : matrix_(matrix),
        budget_(budget),
        blocks_(matrix.state_count(), matrix.size(), min_work_per_block),
        values_(budget.vector<Value>(matrix.state_count())),
        before_(budget.vector<Value>(blocks_.count() > 1 ? matrix.state_count() : 0)) {}

  Vector<Value>& values() { return values_; }
  const Vector<Value>& values() const { return values_; }

  /// Calls `update(state, value, expectation, summary)` for each state. It must change `value`, and may call
  /// `expectation(row)` for the product of a row with the values. Returns the merged summaries of the blocks.
  template <class Summary, class Update>
  Summary sweep(const Update& update) {
    budget_.spend(matrix_.size() * sizeof(Value) / sizeof(Bounds));
    if (blocks_.count() == 1) {
      Summary summary;
      const auto expectation = [&](RowId row) { return matrix_.expectation(row, values_.data()); };
      for (const StateId state : matrix_.states()) update(state, values_[state], expectation, summary);
      return summary;
    }
    std::swap(values_, before_);
    std::vector<Summary> summaries(blocks_.count());
    budget_.parallel_for(blocks_.count(), [&](std::size_t block, unsigned) {
      Summary summary;
      const StateId first = blocks_.first(block);
      Value* const values = values_.data();
      const Value* const before = before_.data();
      for (const StateId state : blocks_[block]) {
        const auto expectation = [&](RowId row) {
          Value sum{};
          for (const std::size_t entry : matrix_.entries(row)) {
            const StateId target = matrix_.target(entry);
            sum =
                sum + matrix_.probability(entry) * (target - first < state - first ? values : before)[target];
          }
          return sum;
        };
        Value value = before[state];
        update(state, value, expectation, summary);
        values[state] = value;
      }
      summaries[block] = summary;
    });
    Summary all;
    for (const Summary& summary : summaries) all.merge(summary);
    return all;
  }

 private:
  /// Small blocks would slow the convergence, since a change of value crosses only one boundary between
  /// blocks in each sweep.
  static constexpr Work min_work_per_block = 5e5;

  const SparseMatrix& matrix_;
  Budget& budget_;
  StateBlocks blocks_;
  Vector<Value> values_, before_;
};

}  // namespace assay::numeric
