#pragma once

/// A closed interval of reals, such as a confidence interval. Its ends may be infinite.
namespace assay::stats {

struct Interval {
  double lower = 0;
  double upper = 0;

  double width() const { return upper - lower; }
};

}  // namespace assay::stats
