#pragma once

#include "kernel/numeric/exploration/state_space.h"

namespace assay::numeric {

/// Explores a model in continuous time with the likeliest states first. In a dependable system nearly all the
/// probability stays in a few states, and breadth-first search would mix those with very unlikely ones.
///
/// The likelihood of a state is that of the best path that had been found to it when it was expanded. Each
/// jump counts with its probability, and with the chance that it happens within the time bound at all.
class LikelihoodOrder {
 public:
  LikelihoodOrder(StateSpace& space, double time_bound, Budget& budget);

  /// Expands some of the likeliest unexpanded states.
  void expand_next();

 private:
  void offer(StateId state, float likelihood);

  StateSpace& space_;
  double time_bound_;
  Budget& budget_;
  Vector<float> likelihoods_;  // Indexed by state.
  Vector<Vector<StateId>>
      buckets_;  // Bucket i has the states with a likelihood of about 4^-i, and stale entries.
  std::vector<std::size_t> taken_;  // How many entries of each bucket have been looked at.
};

}  // namespace assay::numeric
