#pragma once

#include <string>

#include "kernel/smc/simulated_run.h"
#include "report/files/output_file.h"

/// The run of `assay simulate` in words, as a table and as a chart.
namespace assay::report {

/// Which run it is, what its properties made of it, and whether it agrees with its reference.
std::string describe_outcomes(const smc::SimulatedRun& simulation);

/// Its first divergence, the rows of the reference that it does not reach, and its fault: for standard error.
std::string describe_diagnostics(const smc::SimulatedRun& simulation);

// These write their output in pieces, because a run may have more states than fit in memory.
void write_run_table(const smc::SimulatedRun& simulation, const trace::TextSink& sink);
void write_run_json(const smc::SimulatedRun& simulation, const trace::TextSink& sink);
/// Writes an SVG chart, and warns if it has to leave out variables.
void write_run_chart(const smc::SimulatedRun& simulation, const trace::TextSink& sink,
                     const WarningSink& warn);

}  // namespace assay::report
