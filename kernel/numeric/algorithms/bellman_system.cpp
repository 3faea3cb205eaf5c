#include "kernel/numeric/algorithms/bellman_system.h"

#include "kernel/numeric/algorithms/optimistic_value_iteration.h"
#include "kernel/numeric/algorithms/policy_iteration.h"

namespace assay::numeric {

void take_turns(const SparseMatrix& matrix, const std::function<bool(Work)>& iterate,
                const std::function<bool(Work)>& eliminate) {
  constexpr StateId max_states_of_small_chain = 32;
  constexpr Work first_sweeps = 256;
  if (!matrix.has_choices() && matrix.state_count() <= max_states_of_small_chain && eliminate(infinity))
    return;
  bool may_eliminate = true;
  for (Work work = first_sweeps * matrix.size(); !iterate(work); work *= 4) {
    try {
      if (may_eliminate && eliminate(work / 2)) return;
    } catch (const std::bad_alloc&) {
      may_eliminate = false;  // Elimination fills the matrix in, but iteration needs no more memory.
    }
  }
}

Vector<Bounds> solve(const BellmanSystem& system, Budget& budget) {
  OptimisticValueIteration iteration(system, budget);
  std::optional<Vector<Bounds>> direct;
  take_turns(
      system.matrix, [&](Work work) { return iteration.run(work); },
      [&](Work work) {
        direct = solve_by_policy_iteration(system, iteration.values(), work, budget);
        return direct.has_value();
      });
  return direct ? std::move(*direct) : std::move(iteration).result();
}

}  // namespace assay::numeric
