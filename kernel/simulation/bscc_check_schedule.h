#pragma once

#include <optional>
#include <span>
#include <vector>

#include "kernel/ir/program.h"
#include "kernel/simulation/bscc_detector.h"

/// Decides when to test whether a run has entered a bottom strongly connected component (BSCC), and turns the
/// result into verdicts. The test itself is in bscc_detector.h.
namespace assay::simulation {

/// The steps at which one run has stopped for a BSCC check so far, and its snapshot at each of them.
struct BsccCheckHistory {
  std::vector<std::uint32_t> stops;
  std::vector<ir::Value> snapshots;  ///< All snapshots, concatenated.

  void clear() {
    stops.clear();
    snapshots.clear();
  }
};

/// Ends the runs that would not end by themselves. Every simulator stops a run for a check after 256, 512,
/// 1024, ... steps and at the *step cap*, the most steps that a run may make.
///
/// A monitor is decided at the first check where the state is in a BSCC and the monitor's ir::BsccRule gives
/// a verdict. If the rule has no occurrences to look for in the BSCC, it is also applied at the step cap to a
/// Prob0 state, from which the monitor's goal is unreachable. (An *occurrence* asks whether a condition holds
/// somewhere in the BSCC.)
///
/// A search at every check would cost hundreds of times as much as the runs. But a run never leaves a BSCC
/// and never ends there. So it is safe to search late, and then to find in the history the first check at
/// which the run was already in the BSCC.
class BsccCheckSchedule {
 public:
  BsccCheckSchedule(const ir::Program& program, std::uint32_t max_steps);

  /// Returns the step count at which a run that has made `steps` steps must stop next.
  std::uint32_t next_stop(std::uint32_t steps) const;
  /// Returns the first stop at which a search may happen. A run that ends by itself earlier has the same
  /// outcomes if it makes no stop at all.
  std::uint32_t first_search_step() const;

  /// The variables in a snapshot: the model's state variables, then those of the monitors that have BSCC
  /// rules.
  const std::vector<ir::VarId>& snapshot_variables() const { return snapshot_variables_; }
  ir::State take_snapshot(ir::StateView values) const;

  /// Decides those pending outcomes of a stopped run that can be decided. At the step cap it decides all of
  /// them. It returns the values that monitor variables had at the deciding check, and the simulator must
  /// assign them.
  std::vector<VariableValue> check(ir::StateView snapshot, std::uint32_t steps, BsccCheckHistory& history,
                                   std::span<RunOutcome> outcomes);

 private:
  std::optional<RunOutcome> decide_in_bscc(std::size_t monitor, const BsccCheckHistory& history,
                                           std::uint32_t steps);
  std::optional<RunVerdict> apply_rule(const ir::BsccRule& rule, ir::StateView snapshot,
                                       const std::vector<bool>& occurrence_results);
  StateClass classify_within_budget(BsccDetector& detector, ir::StateView state, std::uint32_t steps);

  const ir::Program& program_;
  std::uint32_t max_steps_;
  std::size_t max_states_;
  std::vector<std::optional<BsccDetector>> detectors_;  // Indexed by monitor.
  std::vector<ir::VarId> snapshot_variables_;
  ir::State values_;  // Values of all variables, on which BSCC rules are evaluated.
  bool has_detector_ = false;
  std::size_t search_cost_factor_;   // The cost of a search in this model, relative to a small model.
  std::size_t early_search_budget_;  // How many states unsuccessful early searches may still explore.
};

}  // namespace assay::simulation
