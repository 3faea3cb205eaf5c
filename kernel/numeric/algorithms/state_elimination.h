#pragma once

#include <optional>

#include "kernel/numeric/algorithms/sparse_matrix.h"

namespace assay::numeric {

/// Solves x = c + P x by eliminating one state after another, for any number of vectors c. Its time does not
/// depend on the probabilities, so it solves stiff chains on which iteration would never end.
///
/// As in the algorithm of Grassmann, Taksar and Heyman, a row is divided by the sum of its other entries in
/// place of 1 - p(state, state), so nothing is subtracted. By the matrix-tree theorem, each value is then a
/// quotient of two sums of products that take one entry from each row. A relative error e in one row thus
/// changes each value by at most 2 e, and adding that up over all changes of rows bounds the whole error.
class StateElimination {
 public:
  /// P has the row `rows[state]` of the matrix for each state. `exits` gives for each row of the matrix the
  /// probability that is missing from it, and entries to the state `sink` count as exits too. Returns nothing
  /// if it needs more work than allowed, if a number would underflow, or if some state cannot reach an exit.
  static std::optional<StateElimination> factorise(const SparseMatrix& matrix, std::span<const RowId> rows,
                                                   std::span<const double> exits, StateId sink, Work max_work,
                                                   Budget& budget);

  /// Replaces c, which is indexed by state, by x. Returns false if a number is too small or too large.
  bool solve(std::span<double> values) const;
  /// Bounds the relative error of each element of x.
  double relative_error() const { return relative_error_; }

 private:
  struct Entry {
    StateId state;
    double probability;
  };
  /// The elimination of one state. Its entries are in `entries_`, the predecessors before the successors.
  struct Pivot {
    StateId state;
    double row_sum;
    std::size_t first_predecessor, first_successor, end;
  };
  class Eliminator;

  explicit StateElimination(Budget& budget)
      : pivots_(budget.vector<Pivot>()), entries_(budget.vector<Entry>()) {}

  Vector<Pivot> pivots_;
  Vector<Entry> entries_;
  double relative_error_ = 0;
};

}  // namespace assay::numeric
