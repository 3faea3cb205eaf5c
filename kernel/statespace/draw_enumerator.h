#pragma once

#include <vector>

#include "kernel/ir/statement.h"

/// Enumerates the outcomes of the random draws in a block of statements, for code that runs in the
/// interpreter. For compiled code, see successors/choice_vector.h.
namespace assay::statespace {

/// Counts through all outcomes like an odometer. The number of digits varies, because earlier draws decide
/// which later ones are made. The caller executes the block with `choose` as the source of its draws, and
/// repeats that from the same state for as long as `advance` returns true.
class DrawEnumerator {
 public:
  /// Returns the value of the next draw, which must be a Bernoulli or a UniformInt.
  ir::Value choose(ir::DrawDistribution distribution, ir::Value parameter);
  /// Moves to the next outcome. If none is left, it returns false, and is ready for another enumeration.
  bool advance();

 private:
  struct Digit {
    ir::Value value, last;
  };

  std::vector<Digit> digits_;
  std::size_t next_ = 0;
};

}  // namespace assay::statespace
