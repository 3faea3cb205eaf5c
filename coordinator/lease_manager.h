#pragma once

#include <deque>
#include <functional>
#include <set>

#include "coordinator/work_scheduler.h"

/// The life of a lease: it is granted to a worker, and then it is answered, expires or is lost.
///
/// A lease expires when its deadline passes (`expire_leases`). It is lost when its worker fails or stops
/// sending heartbeats. In both cases its units are leased again, and the first result to arrive counts.
namespace assay::coordinator {

/// The workers cannot continue the campaign. Its files are intact.
struct WorkerError : MachineError {
  using MachineError::MachineError;
};

/// Leases units to workers and accepts their results. It tolerates slow, failed and lost workers.
///
/// It never blocks and reads no clock: the caller passes in messages and elapsed time. So the same code runs
/// on a real cluster and in a deterministic simulation of one. `handle_message` and `advance_time` may throw
/// WorkerError.
class LeaseManager {
 public:
  /// Receives each lease before it is sent, and each result that is accepted.
  using JournalCallback = std::function<void(const proto::Message&)>;

  /// The campaign fails once the same units have been lost this many times in a row.
  static constexpr std::uint32_t max_failures = 5;

  /// If `threads` is 0, each worker uses all its cores.
  LeaseManager(Campaign& campaign, proto::Transport& transport, JournalCallback journal, unsigned threads);

  void handle_message(proto::Envelope envelope);
  void advance_time(Seconds elapsed);

  bool is_done() const { return scheduler_.is_done(); }
  /// The interruption that a worker has forwarded, if any.
  std::optional<proto::Interruption> interruption() const { return interruption_; }
  /// An error message for each worker that has failed. Those workers get no more work.
  const std::vector<std::string>& failures() const { return failures_; }
  /// The leases that are neither answered nor lost, in the form in which the journal stores them.
  std::vector<proto::Lease> outstanding_leases() const;

 private:
  struct ActiveLease {
    std::uint64_t id;
    WorkAssignment assignment;
    Seconds deadline;
    bool is_expired = false;
    bool is_lost = false;

    proto::Lease to_message() const;
  };
  struct WorkerState {
    unsigned threads = 0;  // 0 until the worker has sent Hello.
    std::optional<ActiveLease> lease;
    Seconds last_heard{0};
    std::set<std::uint32_t> known_jobs;
  };

  void on_hello(proto::PeerId from, const proto::Hello& hello);
  void on_result(proto::PeerId from, proto::LeaseResult& result);
  void on_failure(proto::PeerId from, const proto::LeaseFailure& failure);
  void throw_if_no_worker_left() const;
  void expire_leases();
  void mark_lost(ActiveLease& lease);
  void dispatch();
  void grant_lease(proto::PeerId to, const WorkAssignment& assignment);
  std::string describe(const WorkAssignment& assignment) const;

  Campaign& campaign_;
  proto::Transport& transport_;
  JournalCallback journal_;
  unsigned threads_;
  WorkScheduler scheduler_;
  std::vector<WorkerState> workers_;
  std::deque<proto::PeerId> idle_;
  std::vector<std::string> failures_;
  std::size_t live_lease_count_ = 0;  // The number of leases that are neither answered nor lost.
  bool is_isolating_ =
      false;  // Some units are on their last attempt, and no other lease may run beside them.
  std::uint64_t next_id_ = 1;
  Seconds now_{0};
  Seconds next_expiry_check_{0};
  std::optional<proto::Interruption> interruption_;
};

}  // namespace assay::coordinator
