#pragma once

#include <algorithm>
#include <atomic>

#include "kernel/simulation/simulator.h"

/// Shares out the runs of one batch among threads. A run depends only on its number, so it does not matter
/// which thread gets it.
namespace assay::simulation {

/// A range of run numbers, from which any number of threads may claim parts.
class RunQueue {
 public:
  /// A claim is small enough for the threads to finish together, and large enough for them to contend seldom.
  RunQueue(std::uint64_t first, std::uint64_t count, unsigned threads)
      : next_(first),
        end_(first + count),
        runs_per_claim_(std::clamp<std::uint64_t>(count / threads / 256, 1, 1024)) {}

  /// Returns an empty range if no run is left.
  BulkRunFeed::RunRange claim() {
    const std::uint64_t first = next_.fetch_add(runs_per_claim_, std::memory_order_relaxed);
    return {first, std::clamp(end_, first, first + runs_per_claim_)};
  }

 private:
  std::atomic<std::uint64_t> next_;
  std::uint64_t end_, runs_per_claim_;
};

/// Gives one thread's simulator its run numbers from a RunQueue. A subclass counts the outcomes in
/// `record_all`.
class QueuedRunFeed : public BulkRunFeed {
 public:
  explicit QueuedRunFeed(RunQueue& queue) : queue_(queue) {}

  RunRange claim() final { return queue_.claim(); }
  std::optional<std::uint64_t> next() final {
    if (claimed_.first == claimed_.end) claimed_ = claim();
    return claimed_.first == claimed_.end ? std::nullopt : std::optional(claimed_.first++);
  }
  void record(std::uint64_t run, std::span<const RunOutcome> outcomes) final {
    record_all({&run, 1}, outcomes);
  }

 private:
  RunQueue& queue_;
  RunRange claimed_;
};

}  // namespace assay::simulation
