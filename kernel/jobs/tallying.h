#pragma once

#include <atomic>
#include <mutex>

#include "kernel/jobs/check_subject.h"
#include "kernel/jobs/tally.h"
#include "kernel/methods/rig.h"

namespace assay::jobs {

/// Simulates and tallies one batch of a check's samples on several threads. Each thread claims run numbers
/// from a shared counter and keeps its own tallies, which are added at the end. A sample is one run, or one
/// replication of importance splitting.
class Tallying {
 public:
  Tallying(const CheckRequest& request, const Instance& instance, UnitRange runs, CheckBatch batch,
           const Means& means);

  /// Each thread calls this once, with its own simulator. It returns when no sample is left to claim.
  void take_part(const std::shared_ptr<sim::Engine>& engine);

  const std::vector<Yield>& yields() const { return yields_; }

 private:
  class Feed;

  static constexpr std::uint64_t plain_runs_per_claim = 1024;

  void replicate(Feed& feed, methods::Rig rig);
  void cross_check(Feed& feed, methods::Rig rig);
  void fail(std::uint64_t sample, const InputError& error, Tally& tally);

  const CheckRequest& request_;
  const Instance& instance_;
  UnitRange runs_;
  CheckBatch batch_;
  const std::atomic<bool>& cancelled_;
  std::uint64_t runs_per_claim_;
  std::atomic<std::uint64_t> unclaimed_, unclaimed_plain_;
  std::vector<bool> watched_monitors_;
  std::mutex mutex_;
  // Threads write kept verdicts and rewards here without the mutex, because each writes only its own runs.
  std::vector<Yield> yields_;
  std::uint64_t first_error_ = Tally::no_run;
};

}  // namespace assay::jobs
