#pragma once

#include <deque>
#include <functional>
#include <future>

#include "proto/transport.h"
#include "worker/lease_executor.h"

namespace assay::worker {

/// The message loop of a worker: it receives leases and sends results and heartbeats. Leases are computed on
/// other threads, so that the loop can always receive a Stop and send a heartbeat.
class Worker {
 public:
  struct WorkerOptions {
    std::optional<Seconds>
        coordinator_timeout;  ///< How long the coordinator may be silent. Unset means forever.
    /// Polls for a signal to this process. The signal is forwarded, because the coordinator's process may not
    /// have received it.
    std::function<std::optional<proto::Interruption>()> interruption;
    unsigned ranks_on_node = 1;
    GroupConnector connect_group;  ///< It is needed only if there are other workers.
  };

  Worker(proto::Transport& transport, WorkerOptions options)
      : transport_(transport),
        options_(std::move(options)),
        executor_(options_.ranks_on_node, options_.connect_group) {}

  /// Runs until the coordinator sends Stop. It then returns even if a model is being compiled: only the
  /// destructor waits for that. Throws MachineError if the coordinator is silent for too long.
  void serve();

 private:
  void handle(proto::Message& message);
  void poll_lease(Seconds timeout);
  void send_heartbeat_if_due();
  void count_silence();
  void send(const proto::Message& message);

  proto::Transport& transport_;
  WorkerOptions options_;
  LeaseExecutor executor_;
  std::deque<proto::Lease> leases_;
  Stopwatch since_sending_;
  Stopwatch since_silence_update_;
  Seconds silence_{0};  // How long the coordinator has sent nothing.
  bool has_forwarded_signal_ = false;
  std::uint64_t current_lease_ = 0;
  std::optional<std::uint64_t> last_cancelled_lease_;
  std::atomic<bool> cancelled_{false};  // For the current lease.
  std::future<proto::LeaseResult>
      result_;  // Declared last, so that the members that its thread uses outlive it.
};

}  // namespace assay::worker
