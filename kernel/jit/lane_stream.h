#pragma once

#include <array>

#include "kernel/jit/lanes.h"

namespace assay::jit {

/// Emits the vector version of sim::RandomStream, with one xoshiro128++ generator per lane. Each method
/// advances only the generators of the lanes in `drawing`.
class LaneStream {
 public:
  /// Loads the generator state from the frame. `store` writes it back.
  LaneStream(Lanes& lanes, const FrameLayout& frame);
  void store() const;

  Vector word(Vector drawing);
  Vector below(Vector count, Vector drawing);
  Vector uniform(Vector drawing);
  Vector exponential(Vector drawing) { return -elementary::quick_logarithm(uniform(drawing)); }
  /// Draws `count` consecutive normal samples. Each has a long dependency chain, so they are computed
  /// together.
  std::vector<Vector> normals(std::size_t count, Vector drawing);

  /// Returns the lanes in which U >= threshold, where `word` holds the first 32 bits of U. A lane of `asking`
  /// needs fallback if these bits do not decide the comparison.
  Vector passes(Vector word, Vector threshold, Vector asking);

 private:
  template <std::size_t Count>
  std::array<Vector, Count> words(Vector drawing);

  Cell load(std::size_t word) const {
    return Cell(lanes_.builder().load(ir::Type::Int, frame_.stream(word)));
  }

  Lanes& lanes_;
  const FrameLayout& frame_;
  std::array<Cell, 4> state_;
};

}  // namespace assay::jit
