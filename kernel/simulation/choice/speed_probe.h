#pragma once

#include "kernel/simulation/simulator.h"
#include "kernel/support/thread_time.h"

namespace assay::simulation {

/// The work that a simulator has done in some processor time.
struct WorkDone {
  double runs = 0;   ///< The runs that have ended.
  double steps = 0;  ///< The steps of all runs. The start of a run counts as a step.
  Seconds time{0};

  Seconds per_step() const { return time / std::max(steps, 1.0); }
};

/// Measures the speed of simulators of one program. It acts as their RunFeed: it hands out run numbers until
/// the time is up, and only counts the steps. No run is made twice, so a simulator that caches what it has
/// seen gains no advantage.
class SpeedProbe final : BulkRunFeed {
 public:
  explicit SpeedProbe(std::size_t monitors) : watched_(monitors, true) {}

  WorkDone measure(Simulator& simulator, Seconds duration);

 private:
  bool is_plain() const override { return true; }
  std::optional<std::uint64_t> next() override;
  RunRange claim() override;
  void record(std::uint64_t run, std::span<const RunOutcome> outcomes) override {
    record_all({&run, 1}, outcomes);
  }
  void record_all(std::span<const std::uint64_t> runs, std::span<const RunOutcome> outcomes) override;
  CountingScope counting_scope(RunRange /*runs*/) override {
    return {0, std::vector(watched_.size(), UINT32_MAX)};
  }
  void record_sums(const CountingScope& scope, std::uint64_t runs,
                   std::span<const OutcomeSums> sums) override;
  void abandon(std::uint32_t steps) override { work_.steps += steps; }
  bool is_cancelled() const override;

  std::vector<bool> watched_;
  std::uint64_t next_run_ = std::uint64_t{1} << 62U;
  WorkDone work_;
  std::vector<std::uint64_t> steps_;  // For each monitor, the steps of the runs that have ended.
  Stopwatch stopwatch_;
  Seconds duration_{0};
  mutable unsigned polls_ = 0;
  mutable bool is_over_ = false;
};

}  // namespace assay::simulation
