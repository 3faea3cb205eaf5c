#pragma once

#include <map>
#include <optional>

#include "kernel/trace/curves.h"

namespace assay::trace {

/// How far a number may be from its reference: the larger of the two.
struct Tolerance {
  double absolute = 0;
  double relative = 0;  ///< As a share of the reference.
};

struct Tolerances {
  Tolerance general;
  std::map<ir::VarId, Tolerance> special;  ///< In place of the general one.
};

struct Divergence {
  Sample expected;
  ir::Value actual;
  double allowed;  ///< The difference that would have passed.
};

/// Of a run with the samples of a reference.
struct Comparison {
  std::size_t compared = 0;
  std::size_t differing = 0;  ///< Among those. One that is held counts once.
  std::size_t unreached = 0;  ///< The last samples, if the run ends before them.
  std::optional<Divergence> first;

  bool agrees() const { return differing == 0 && unreached == 0; }
};

/// Between two states, a real is taken from the line that joins them, and anything else from the earlier.
/// Truth values and enumerators must be equal.
Comparison compare(const Trace& trace, const Curves& reference, const Tolerances& tolerances);

}  // namespace assay::trace
