#pragma once

#include "kernel/simulation/trace/recorded_signals.h"

/// Draws one run as an SVG chart of its variables over time.
namespace assay::trace {

/// A labelled point in time that the chart highlights.
struct ChartMarker {
  double step;  ///< It must be within the run. In discrete time it may be fractional.
  std::string label;
};

struct ChartOptions {
  std::string title;
  std::span<const SignalSample> reference;
  std::vector<ChartMarker> markers;
};

/// Writes a self-contained `svg` element with one panel per shown variable on a common time axis. The size of
/// the output is bounded, however long the run is.
void write_chart(const RunTrace& trace, const ChartOptions& chart, const TextSink& write);

}  // namespace assay::trace
