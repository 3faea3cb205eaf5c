#pragma once

#include "kernel/simulation/trace/reference_comparison.h"
#include "kernel/smc/run_replay.h"

/// The result of `assay simulate`, and its fields in JSON.
namespace assay::smc {

/// One run, with the outcomes of its properties. The reference is a recording of signals, if the user gives
/// one, with which the run is compared.
struct SimulatedRun {
  std::string model_name;
  RunReplay replay;
  std::vector<std::string> labels;  ///< The titles of the properties, parallel to the outcomes.
  bool expects_fault;               ///< There are properties, and each of them mentions `fault`.
  std::vector<ir::VarId> shown;
  std::uint32_t last_shown = UINT32_MAX;  ///< A written bound may take the run past this step.
  std::optional<trace::RecordedSignals> reference;
  std::optional<trace::TraceComparison> comparison;  ///< It is set if `reference` is.

  const ir::Model& model() const { return replay.group().program.model; }
  /// Whether the run differs from its reference, or has a fault that its properties do not expect.
  bool has_violation() const {
    return (comparison && !comparison->agrees()) || (replay.fault() && !expects_fault);
  }
  trace::RunTrace trace() const {
    return {replay.group().program, shown, [this](const trace::TraceVisitor& visit) {
              replay.for_each_state([&](const simulation::VisitedState& state) {
                if (state.step <= last_shown) visit(state);
              });
            }};
  }
};

/// The field `trace` is streamed, because a run may have more states than fit in memory. So the run must
/// outlive the record.
Record json_fields_of(const SimulatedRun& simulation);

}  // namespace assay::smc
