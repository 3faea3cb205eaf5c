#pragma once

#include <deque>
#include <functional>
#include <future>

#include "proto/transport.h"
#include "worker/workshop.h"

namespace assay::worker {

/// Pulls leases and sends results. It computes on other threads, so that it always hears a Stop and can
/// always say that it is alive.
class Worker {
 public:
  struct Options {
    std::optional<Seconds> patience;  ///< With a silent coordinator.
    /// Tells of a signal to this process, which may not have reached the coordinator's.
    std::function<std::optional<proto::Interruption>()> interruption;
    unsigned ranks_on_node = 1;
  };

  Worker(proto::Transport& transport, Options options)
      : transport_(transport), options_(std::move(options)), workshop_(options_.ranks_on_node) {}

  /// Returns when told to stop, even in the middle of compiling: only the destructor waits for that.
  /// Throws MachineError if the coordinator falls silent.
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
  std::future<proto::Result> result_;  // Last, so that what its thread uses outlives it.
};

}  // namespace assay::worker
