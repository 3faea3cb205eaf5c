#pragma once

#include "kernel/trace/curves.h"

namespace assay::trace {

/// A moment to which a chart draws the eye.
struct Mark {
  double step;  ///< Within the run. In discrete time it may be a fraction.
  std::string label;
};

struct Chart {
  std::string title;
  std::span<const Sample> reference;
  std::vector<Mark> marks;
};

/// One `svg` element that needs nothing else: a strip for each shown variable, on one time axis. Its size
/// does not grow with the length of the run.
void write_chart(const Trace& trace, const Chart& chart, const Sink& write);

}  // namespace assay::trace
