#pragma once

#include <deque>
#include <functional>
#include <future>

#include "proto/transport.h"
#include "worker/workshop.h"

namespace assay::worker {

/// The message loop of a worker: it receives leases and sends results and heartbeats. Leases are computed on
/// other threads, so that the loop can always receive a Stop and send a heartbeat.
class Worker {
 public:
  struct Options {
    std::optional<Seconds> patience;  ///< How long the coordinator may be silent. Unset means forever.
    /// Polls for a signal to this process. The signal is forwarded, because the coordinator's process may not
    /// have received it.
    std::function<std::optional<proto::Interruption>()> interruption;
    unsigned ranks_on_node = 1;
  };

  Worker(proto::Transport& transport, Options options)
      : transport_(transport), options_(std::move(options)), workshop_(options_.ranks_on_node) {}

  /// Runs until the coordinator sends Stop. It then returns even if a model is being compiled: only the
  /// destructor waits for that. Throws MachineError if the coordinator is silent for too long.
  void serve();

 private:
  void work_for(Seconds a_while);
  void keep_in_touch();
  void send(const proto::Message& message);

  proto::Transport& transport_;
  Options options_;
  Workshop workshop_;
  std::deque<proto::Lease> leases_;
  Stopwatch since_sending_;
  unsigned unanswered_ = 0;
  bool has_passed_on_signal_ = false;
  std::atomic<bool> cancelled_{false};
  std::future<proto::Result> result_;  // Declared last, so that the members that its thread uses outlive it.
};

}  // namespace assay::worker
