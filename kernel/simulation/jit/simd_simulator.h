#pragma once

#include <array>
#include <vector>

#include "kernel/simulation/bscc_check_schedule.h"
#include "kernel/simulation/jit/run_buffer.h"

/// A *kernel* is the function that the JIT has compiled from the model, and its *frame* holds one run for
/// each SIMD *lane*. A run needs *fallback* if it meets an error or a rare case that compiled code does not
/// handle. A lane *stops* at certain step counts, for a check of whether its run is in a bottom strongly
/// connected component (BSCC). A *feed* supplies the runs, and receives their outcomes. simulation_kernel.h
/// defines the terms of the JIT.
namespace assay::jit {

/// The simulator for compiled kernels. It runs one simulation per SIMD lane, refills lanes as their runs end,
/// makes the BSCC checks, and gives the runs that need fallback to a scalar simulator.
class SimdSimulator : public simulation::Simulator {
 public:
  SimdSimulator(SimulationKernel kernel, const ir::Program& program, const simulation::RunRules& rules);
  SimdSimulator(const SimdSimulator&) = delete;
  SimdSimulator& operator=(const SimdSimulator&) = delete;

  void simulate(simulation::RunFeed& feed, const std::vector<bool>& watched) override;
  ir::State last_state() const override;

 private:
  /// The lanes that hold a run.
  struct Occupancy {
    LaneSet running = 0, fresh = 0;
  };

  void simulate_in_bulk(simulation::BulkRunFeed& feed, const std::vector<bool>& watched);
  /// Calls the kernel, and handles the lanes that stop before their runs have ended. Returns the lanes that
  /// may start a new run. Sets `decided` to the lanes whose outcomes the caller must record.
  LaneSet advance(Occupancy& lanes, simulation::RunFeed& feed, const std::vector<bool>& watched,
                  LaneSet& decided);
  /// Call this once for all runs that start together, because in lockstep they must also stop together.
  bool may_skip_early_bscc_checks() const {
    return skip_credit_ >= 0 && first_stop_if_skipping_ > first_stop_;
  }
  std::uint32_t first_stop(bool skip_early_bscc_checks) const {
    return skip_early_bscc_checks ? first_stop_if_skipping_ : first_stop_;
  }
  void reset_bscc_checks(LaneSet lanes, bool skip_early_bscc_checks);
  std::uint64_t run_in(unsigned lane) const { return buffer_ ? buffer_->run_in(lane) : runs_.at(lane); }
  void begin_run(unsigned lane, const simulation::RunStart& start, bool skip_early_bscc_checks);
  /// Returns whether the check ended the run.
  bool check_for_bscc(unsigned lane);
  void run_fallback(std::uint64_t run, simulation::RunFeed& feed, const std::vector<bool>& watched);

  SimulationKernel kernel_;
  const ir::Program& program_;
  simulation::RunRules rules_;
  LaneFrame frame_;
  simulation::BsccCheckSchedule bscc_checks_;
  std::unique_ptr<simulation::Simulator> fallback_simulator_;  // Created on first use.
  std::uint32_t first_stop_, first_stop_if_skipping_;
  /// Rises with each run that starts, and falls with each restart. Early checks are skipped while it is not
  /// negative.
  int skip_credit_ = 0;
  // Present while a BulkRunFeed supplies runs that all start in the initial state.
  std::optional<RunBuffer> buffer_;
  std::array<std::uint64_t, max_width> runs_{};  // The run in each lane, while there is no `buffer_`.
  std::vector<simulation::BsccCheckHistory> check_histories_;
  LaneSet has_check_history_ = 0;  // The histories of the other lanes are left over from earlier runs.
  // These runs skip the early BSCC checks. They restart if they reach the first check with a search.
  LaneSet skipping_lanes_ = 0;
  std::vector<simulation::RunOutcome> outcomes_;
  ir::State snapshot_;
  std::optional<unsigned> recorded_lane_;  // Empty if the fallback simulator made the run being recorded.
};

}  // namespace assay::jit
