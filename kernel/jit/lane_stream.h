#pragma once

#include <array>

#include "kernel/jit/lanes.h"

namespace assay::jit {

/// The counterpart of sim::Stream. Only the lanes in `drawing` advance.
class LaneStream {
 public:
  LaneStream(Lanes& lanes, const std::array<Vector, 4>& state);

  Vector state(std::size_t word) const { return state_.at(word).get(); }

  Vector word(Vector drawing);
  Vector below(Vector count, Vector drawing);
  Vector uniform(Vector drawing);
  Vector exponential(Vector drawing) { return -elementary::quick_logarithm(uniform(drawing)); }

  /// Where the U that begins with `word` is at least the threshold. A lane of `asking` that would need
  /// more digits is put in doubt.
  Vector passes(Vector word, Vector threshold, Vector asking);

 private:
  template <std::size_t Count>
  std::array<Vector, Count> words(Vector drawing);

  Lanes& lanes_;
  std::array<Cell, 4> state_;
};

}  // namespace assay::jit
