#pragma once

#include "kernel/numeric/algorithms/sparse_matrix.h"

namespace assay::numeric {

/// The Bellman equations of one strongly connected component, once the values outside it are known:
///
///     x(state) = the optimum over the state's rows of (constant(row) + the sum of p * x(target)).
///
/// All terms are non-negative and finite, and the solution is unique. A row has no entry for its own state.
/// Its probabilities add up to 1 - exit(row), where the exit is the probability of leaving the component.
///
/// A row is one choice of a state (see sparse_matrix.h). Its constant is its reward, plus the expected value
/// that it gets from the states outside the component.
struct BellmanSystem {
  SparseMatrix matrix;
  Vector<Bounds> constants;  ///< Indexed by row.
  Vector<double> exits;      ///< Indexed by row.
  bool is_maximum = false;
  bool is_probability = false;  ///< No value exceeds 1.
};

/// Returns bounds on the solution, whose own relative error is about Budget::tolerance. Value iteration and
/// state elimination take turns with growing budgets, because each is hopeless on some systems that the other
/// solves at once.
Vector<Bounds> solve(const BellmanSystem& system, Budget& budget);

/// Alternates between two methods, and multiplies their allowance of work by 4 in each round. `iterate(work)`
/// continues an iterative method, and `eliminate(work)` tries a direct one from the start. Each returns
/// whether it has found the solution within that much work.
void take_turns(const SparseMatrix& matrix, const std::function<bool(Work)>& iterate,
                const std::function<bool(Work)>& eliminate);

}  // namespace assay::numeric
