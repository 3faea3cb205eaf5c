#pragma once

#include "kernel/simulation/trace/svg_chart.h"
#include "report/html/html.h"
#include "report/text/counterexample.h"

namespace assay::report {

inline constexpr std::size_t max_runs_drawn = 8;

/// A chart of the variables that say the most: those that `subject` names, and then those that change.
Html draw_run(trace::RunTrace trace, const trace::ChartOptions& chart, std::string_view subject,
              std::string caption);

/// With its loop or its fault marked.
Html draw_run(const Counterexample& found, const std::string& title, std::string_view subject);

}  // namespace assay::report
