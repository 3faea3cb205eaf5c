#pragma once

#include <array>
#include <vector>

#include "kernel/jit/lane_frame.h"
#include "kernel/sim/checkpoints.h"

namespace assay::jit {

/// The simulator for compiled kernels. It runs one simulation per SIMD lane, refills lanes as their runs end,
/// makes the BSCC checks, and gives the runs that need fallback to a scalar simulator.
class LaneEngine : public sim::Engine {
 public:
  LaneEngine(Kernel kernel, const ir::Program& program, const sim::RunRules& rules);
  LaneEngine(const LaneEngine&) = delete;
  LaneEngine& operator=(const LaneEngine&) = delete;

  void simulate(sim::RunFeed& feed, const std::vector<bool>& watched) override;
  ir::State last_state() const override;

 private:
  /// The lanes that hold a run.
  struct Occupancy {
    LaneSet running = 0, fresh = 0;
  };

  void simulate_in_bulk(sim::BulkFeed& feed, const std::vector<bool>& watched);
  /// Calls the kernel, and handles the lanes that stop before their runs have ended. Returns the lanes that
  /// may start a new run. Sets `decided` to the lanes whose outcomes the caller must record.
  LaneSet advance(Occupancy& lanes, sim::RunFeed& feed, const std::vector<bool>& watched, LaneSet& decided);
  /// Call this once for all runs that start together, because in lockstep they must also stop together.
  bool may_hasten() const { return credit_for_haste_ >= 0 && hasty_stop_ > first_stop_; }
  /// Calls LaneFrame::prepare, and resets the BSCC checks of the lanes that it returns.
  LaneSet prepare(LaneSet idle, std::span<const sim::Stream::Words> streams, bool is_hasty);
  void begin_run(unsigned lane, const sim::Start& start, bool is_hasty);
  /// Returns whether the check ended the run.
  bool pass_checkpoint(unsigned lane);
  void redo(std::uint64_t run, sim::RunFeed& feed, const std::vector<bool>& watched);

  Kernel kernel_;
  const ir::Program& program_;
  sim::RunRules rules_;
  LaneFrame frame_;
  sim::Checkpoints checkpoints_;
  sim::Seeder seeder_;
  std::unique_ptr<sim::Engine> redoer_;  // Created on first use.
  std::uint32_t first_stop_, hasty_stop_;
  int credit_for_haste_ = 0;
  std::array<std::uint64_t, max_width> runs_{};
  std::vector<sim::Trail> trails_;
  LaneSet has_trail_ = 0;  // The histories of the other lanes are left over from earlier runs.
  // These runs skip the early BSCC checks. They restart if they reach the first check with a search.
  LaneSet hasty_ = 0;
  std::vector<sim::Outcome> outcomes_;
  ir::State snapshot_;
  std::optional<unsigned> recorded_lane_;  // Empty if the fallback simulator made the run being recorded.
};

}  // namespace assay::jit
