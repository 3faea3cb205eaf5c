#pragma once

#include "cli/options.h"
#include "kernel/simulation/trace/reference_comparison.h"
#include "kernel/smc/run_replay.h"

namespace assay::cli {

/// The run that `assay simulate` is asked for, and what came of it.
struct SimulatedRun {
  std::string model_name;
  smc::RunReplay replay;
  std::vector<std::string> labels;  ///< Of the properties, by outcome.
  bool expects_fault;               ///< There are properties, and each of them speaks of it.
  std::vector<ir::VarId> shown;
  std::uint32_t last_shown = UINT32_MAX;  ///< A written bound may take the run past this step.
  std::optional<trace::RecordedSignals> reference;
  std::optional<trace::TraceComparison> comparison;  ///< With that reference.

  const ir::Model& model() const { return replay.group().program.model; }
  trace::RunTrace trace() const {
    return {replay.group().program, shown, [this](const trace::TraceVisitor& visit) {
              replay.for_each_state([&](const simulation::VisitedState& state) {
                if (state.step <= last_shown) visit(state);
              });
            }};
  }
};

/// Reads the files, tells their warnings, and makes the run. Throws InputError.
SimulatedRun make_simulated_run(const SimulateCommand& command);

}  // namespace assay::cli
