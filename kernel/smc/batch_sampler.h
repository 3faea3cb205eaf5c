#pragma once

#include <atomic>
#include <mutex>

#include "kernel/simulation/run_queue.h"
#include "kernel/smc/methods/batch_simulator.h"
#include "kernel/smc/query_set.h"
#include "kernel/smc/tally.h"

namespace assay::smc {

/// Simulates and tallies one batch of a check's samples on several threads. Each thread claims run numbers
/// from a shared queue and keeps its own tallies, which are added at the end. A sample is one run, or one
/// replication of importance splitting.
///
/// A batch is divided into segments, and only its watched queries are tallied. CheckBatch in tally.h explains
/// both.
class BatchSampler {
 public:
  BatchSampler(const CheckRequest& request, const QueryGroup& group, UnitRange runs, CheckBatch batch,
               const WorkerContext& context);

  /// Each thread calls this once, with its own simulator. It returns when no sample is left to claim.
  void run_thread(const std::shared_ptr<simulation::Simulator>& simulator);

  const std::vector<BatchResult>& results() const { return results_; }
  /// The steps of the query that took most, which is a lower bound on the steps that were simulated.
  double steps() const;

 private:
  class ThreadFeed;

  static constexpr std::uint64_t plain_runs_per_claim = 1024;

  void run_splitting_replications(ThreadFeed& feed, methods::BatchSimulator batch_simulator);
  void cross_check(ThreadFeed& feed, methods::BatchSimulator batch_simulator);
  void record_error(std::uint64_t sample, const InputError& error, Tally& tally);

  const CheckRequest& request_;
  const QueryGroup& group_;
  UnitRange runs_;
  CheckBatch batch_;
  const std::atomic<bool>& cancelled_;
  simulation::RunQueue queue_;
  std::atomic<std::uint64_t> next_plain_run_;
  std::vector<bool> watched_monitors_;
  std::mutex mutex_;
  // Threads write kept verdicts and rewards here without the mutex, because each writes only its own runs.
  std::vector<BatchResult> results_;
  std::uint64_t first_error_ = Tally::no_run;
};

}  // namespace assay::smc
