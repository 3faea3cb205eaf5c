#pragma once

#include "kernel/testgen/rig.h"

namespace assay::testgen {

/// Makes the tests of one decision at a time, on one thread. They depend on nothing but the decision.
class McdcGenerator {
 public:
  explicit McdcGenerator(Anatomy anatomy);

  /// The fewest tests that show the effect of each condition, and a few more at the edges of its comparisons.
  /// Its gaps are conditions.
  Batch cover(std::size_t decision, const smt::Patience& patience);

 private:
  Anatomy anatomy_;
  Rig rig_;
  std::vector<ir::Range> ranges_;
  std::set<ir::SiteId> starting_sites_;
};

}  // namespace assay::testgen
