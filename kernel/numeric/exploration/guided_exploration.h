#pragma once

#include <random>

#include "kernel/numeric/exploration/state_space.h"

namespace assay::numeric {

/// Expands only the states that matter for the optimal probability of reaching a goal, as in bounded
/// real-time dynamic programming (McMahan et al., 2005; Brázdil et al., 2014). Runs take the choices that
/// look best if everything unknown turns out well, and prefer the successors about which least is known.
///
/// The estimates here only steer the runs. Solving the explored part gives the bounds that hold, and corrects
/// the estimates in end components, where they would not converge.
class GuidedExploration {
 public:
  /// A state that the space does not expand because it is decided has the value 1 if `goal` holds there, or
  /// else 0.
  GuidedExploration(StateSpace& space, StateId start, ir::ExprId goal, bool is_maximum, Budget& budget);

  /// Makes runs for that much work.
  void explore(Work work);
  /// Replaces the estimates by the bounds from solving the explored part. `values` is indexed by state.
  void correct_estimates(std::span<const Bounds> values) { std::ranges::copy(values, estimates_.begin()); }

 private:
  struct Run {
    std::vector<StateId> path;
    std::size_t steps_without_news = 0;  // Steps since it last came to an unexpanded state.
    bool exploits = false;  // Among equally promising choices, it prefers the one that is known to be best.
  };

  double uniform() { return static_cast<double>(random_() >> 11U) * 0x1p-53; }
  /// Returns false when the run waits at an unexpanded state.
  bool advance(Run& run);
  RowId choose_row(StateId state, bool exploits);
  StateId choose_successor(RowId row);
  void restart(Run& run);
  void expand(std::vector<StateId> states);

  StateSpace& space_;
  StateId start_;
  ir::ExprId goal_;
  bool is_maximum_;
  Budget& budget_;
  Vector<Bounds> estimates_;
  std::vector<Run> runs_;
  std::mt19937_64 random_;  // Its seed is fixed, because the result must not depend on chance.
  std::size_t patience_ = 64;
};

}  // namespace assay::numeric
