#pragma once

#include "kernel/trace/curves.h"

/// Draws one run as an SVG chart of its variables over time.
namespace assay::trace {

/// A labelled point in time that the chart highlights.
struct Mark {
  double step;  ///< It must be within the run. In discrete time it may be fractional.
  std::string label;
};

struct Chart {
  std::string title;
  std::span<const Sample> reference;
  std::vector<Mark> marks;
};

/// Writes a self-contained `svg` element with one panel per shown variable on a common time axis. The size of
/// the output is bounded, however long the run is.
void write_chart(const Trace& trace, const Chart& chart, const Sink& write);

}  // namespace assay::trace
