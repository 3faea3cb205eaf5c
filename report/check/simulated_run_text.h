#pragma once

#include <string>

#include "kernel/smc/simulated_run.h"
#include "report/files/output_file.h"

/// Renders the run of `assay simulate` as text, a table, JSON or a chart.
namespace assay::report {

/// Gives the run's number, the verdicts of its properties, and whether it agrees with its reference.
std::string describe_outcomes(const smc::SimulatedRun& simulation);

/// Describes the first divergence, the rows of the reference that the run does not reach, and any fault. The
/// text is for standard error.
std::string describe_diagnostics(const smc::SimulatedRun& simulation);

// These write their output in pieces, because a run may have more states than fit in memory.
void write_run_table(const smc::SimulatedRun& simulation, const trace::TextSink& sink);
void write_run_json(const smc::SimulatedRun& simulation, const trace::TextSink& sink);
/// Writes an SVG chart, and warns if it has to leave out variables.
void write_run_chart(const smc::SimulatedRun& simulation, const trace::TextSink& sink,
                     const WarningSink& warn);

}  // namespace assay::report
