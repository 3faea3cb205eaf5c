#pragma once

#include <atomic>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <optional>

#include "kernel/jobs/job.h"

namespace assay::worker {

/// Computes the result of a lease, with the JobRunner of the lease's job. It owns the worker's threads and
/// caches the runners. It knows no specific kind of job.
class Workshop {
 public:
  /// `ranks_on_node` processes share the node's memory equally.
  explicit Workshop(unsigned sharers = 1);

  /// Removes and returns the runner's latest progress report, which may be empty. Any thread may call it.
  Bytes take_news();
  /// The result is meaningless if `cancelled` was set during the call.
  proto::Result fulfil(const proto::Lease& lease, const std::atomic<bool>& cancelled);

 private:
  struct Bench {
    std::uint32_t job;
    std::unique_ptr<jobs::Runner> runner;
  };

  jobs::Runner& runner_for(std::uint32_t job);

  std::uint64_t memory_;
  std::mutex news_mutex_;
  Bytes news_;
  std::optional<ThreadTeam> team_;
  std::map<std::uint32_t, proto::Setup> setups_;
  std::list<Bench> benches_;  // An LRU cache, with the most recently used runner first.
};

}  // namespace assay::worker
