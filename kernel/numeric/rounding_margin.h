#pragma once

#include "kernel/logic/query.h"
#include "kernel/numeric/algorithms/bounds.h"

namespace assay::numeric {

/// The bounds of the engine hold for the doubles of a model, but a verdict is about the decimals that the
/// user wrote. The two differ most after a difference such as 1 - 0.9999, which loses digits. So a threshold
/// is compared with bounds that are wider by a margin. The margin is an estimate, and not a proven bound.
class RoundingMargin {
 public:
  RoundingMargin(const ir::ExprPool& pool, const logic::Query& query);

  /// A value that is known exactly gets no margin, and neither do the thresholds that the graph decides.
  Bounds widen(const Bounds& value) const;

 private:
  bool is_probability_;
  double share_ = 0;
};

}  // namespace assay::numeric
