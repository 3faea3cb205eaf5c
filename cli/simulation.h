#pragma once

#include "cli/options.h"
#include "kernel/jobs/replay.h"
#include "kernel/trace/comparison.h"

namespace assay::cli {

/// The run that `assay simulate` is asked for, and what came of it.
struct Simulation {
  std::string model_name;
  jobs::Replay replay;
  std::vector<std::string> labels;  ///< Of the properties, by outcome.
  bool expects_fault;               ///< There are properties, and each of them speaks of it.
  std::vector<ir::VarId> shown;
  std::uint32_t last_shown = UINT32_MAX;  ///< A written bound may take the run past this step.
  std::optional<trace::Curves> reference;
  std::optional<trace::Comparison> comparison;  ///< With that reference.

  const ir::Model& model() const { return replay.instance().program.model; }
  trace::Trace trace() const {
    return {replay.instance().program, shown, [this](const trace::Visitor& visit) {
              replay.for_each_state([&](const sim::Visit& state) {
                if (state.step <= last_shown) visit(state);
              });
            }};
  }
};

/// Reads the files, tells their warnings, and makes the run. Throws InputError.
Simulation make_simulation(const SimulateCommand& command);

}  // namespace assay::cli
