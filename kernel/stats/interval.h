#pragma once

namespace assay::stats {

struct Interval {
  double lower = 0;
  double upper = 0;

  double width() const { return upper - lower; }
};

}  // namespace assay::stats
