#pragma once

#include <atomic>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <optional>

#include "kernel/jobs/job.h"

namespace assay::worker {

/// Turns leases into results. It knows no kind of job.
class Workshop {
 public:
  /// So many processes share the node's memory.
  explicit Workshop(unsigned sharers = 1);

  /// What the runner has last told, once. Any thread may ask.
  Bytes take_news();
  /// The result is meaningless if `cancelled` was set meanwhile.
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
  std::list<Bench> benches_;  // The most recently used first.
};

}  // namespace assay::worker
