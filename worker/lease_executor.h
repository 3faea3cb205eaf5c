#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <optional>

#include "kernel/job.h"
#include "kernel/support/lru_cache.h"
#include "storage/checkpoint_folder.h"

namespace assay::worker {

/// Connects this worker to the other workers that share a lease. See worker_group.h.
using GroupConnector =
    std::function<std::unique_ptr<Communicator>(const proto::Lease&, const std::atomic<bool>& cancelled)>;

/// Computes the result of a lease, with the JobRunner of the lease's job. It owns the worker's threads and
/// caches the runners. It knows no specific kind of job.
class LeaseExecutor {
 public:
  /// `ranks_on_node` processes share the job's memory and cores on this node equally.
  explicit LeaseExecutor(unsigned ranks_on_node = 1, GroupConnector connect_group = {});

  /// The number of threads, unless the job asks for another.
  unsigned default_threads() const { return default_threads_; }

  // Any thread may call the next three.

  void keep_checkpoints_in(const std::string& folder) { checkpoints_.open(folder); }
  /// Removes and returns the runner's latest progress report, which may be empty.
  Bytes take_progress_report();
  /// Removes and returns the other messages for the coordinator: reports of checkpoints, and requests for
  /// more workers.
  std::vector<proto::Message> take_messages();

  /// The result is meaningless if `cancelled` was set during the call.
  proto::LeaseResult execute(const proto::Lease& lease, const std::atomic<bool>& cancelled);

 private:
  JobRunner& runner_for(std::uint32_t job);
  void post(proto::Message message);

  unsigned default_threads_;
  std::uint64_t memory_;
  std::mutex report_mutex_;
  Bytes report_;
  std::vector<proto::Message> messages_;
  GroupConnector connect_group_;
  storage::CheckpointFolder checkpoints_;
  std::optional<ThreadTeam> team_;
  std::map<std::uint32_t, proto::JobSetup> setups_;
  LruCache<std::uint32_t, std::unique_ptr<JobRunner>> runners_;  // The key is the job.
};

}  // namespace assay::worker
