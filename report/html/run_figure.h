#pragma once

#include "kernel/simulation/trace/svg_chart.h"
#include "report/html/html.h"

/// Draws one run as a figure on an HTML page.
namespace assay::report {

inline constexpr std::size_t max_runs_drawn = 8;

/// If there are too many variables, the chart prefers those whose names occur in the text `subject`, and then
/// those that change.
Html draw_run(trace::RunTrace trace, const trace::ChartOptions& chart, std::string_view subject,
              std::string caption);

}  // namespace assay::report
