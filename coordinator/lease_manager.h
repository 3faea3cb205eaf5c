#pragma once

#include <deque>
#include <functional>
#include <set>
#include <utility>

#include "coordinator/worker_grouping.h"

/// The life of a lease: it is granted to a worker, and then it is answered, expires or is lost.
///
/// A lease expires when its deadline passes (`expire_leases`). It is lost when its worker fails or stops
/// sending heartbeats. In both cases its units are leased again, and the first result to arrive counts.
///
/// A group of workers may hold one lease. Its first member gives the result. If any member is lost, the lease
/// is lost, and the other members are told to cancel it.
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
  /// Receives each lease before it is sent, and each result or checkpoint that is accepted.
  using JournalCallback = std::function<void(const proto::Message&)>;

  /// The campaign fails once the same units have been lost this many times in a row.
  static constexpr std::uint32_t max_failures = 5;

  /// If `threads` is 0, each worker uses all its cores.
  LeaseManager(Campaign& campaign, proto::Transport& transport, JournalCallback journal, unsigned threads);

  void handle_message(proto::Envelope envelope);
  void advance_time(Seconds elapsed);
  /// Tells all workers where to write their checkpoints.
  void announce(const proto::CheckpointLocation& location);

  bool is_done() const { return scheduler_.is_done(); }
  /// The interruption that a worker has forwarded, if any.
  std::optional<proto::Interruption> interruption() const { return interruption_; }
  /// Removes and returns the faults of workers that have not been reported to the user yet.
  std::vector<std::string> take_warnings() { return std::exchange(warnings_, {}); }
  /// The leases that are neither answered nor lost, in the form in which the journal stores them.
  std::vector<proto::Lease> outstanding_leases() const;

 private:
  struct ActiveLease {
    std::uint64_t id;
    WorkAssignment assignment;
    Group group;
    Seconds granted_at;
    bool is_expired = false;
    bool is_live = true;  // It is neither answered nor lost.
    bool is_cancelled = false;
    bool has_checkpoint = false;

    proto::Lease to_message() const;
  };
  struct WorkerState {
    unsigned threads = 0;                // 0 until the worker has sent Hello.
    std::shared_ptr<ActiveLease> lease;  // Until this worker has answered it.
    bool has_failed = false;
    Seconds last_heard{0};
    std::set<std::uint32_t> known_jobs;
  };

  void on_hello(proto::PeerId from, const proto::Hello& hello);
  void on_result(proto::PeerId from, proto::LeaseResult& result);
  void on_failure(proto::PeerId from, const proto::LeaseFailure& failure);
  void on_checkpoint(proto::PeerId from, const KeptWork& kept);
  void on_worker_request(proto::PeerId from);
  bool is_silent(const WorkerState& worker) const;
  std::vector<Availability> availabilities() const;
  void throw_if_no_worker_left() const;
  void expire_leases();
  void mark_lost(ActiveLease& lease);
  void cancel(ActiveLease& lease);
  void dispatch();
  void grant_lease(const Group& group, const WorkAssignment& assignment);
  std::string describe(const WorkAssignment& assignment) const;

  Campaign& campaign_;
  proto::Transport& transport_;
  JournalCallback journal_;
  unsigned threads_;
  WorkScheduler scheduler_;
  std::vector<WorkerState> workers_;
  std::deque<proto::PeerId> idle_;
  WorkerGrouping grouping_;
  std::optional<std::string> last_failure_;
  std::vector<std::string> warnings_;
  std::size_t live_lease_count_ = 0;  // The number of leases that are neither answered nor lost.
  bool is_isolating_ =
      false;  // Some units are on their last attempt, and no other lease may run beside them.
  std::uint64_t next_id_ = 1;
  Seconds now_{0};
  Seconds next_expiry_check_{0};
  std::optional<proto::Interruption> interruption_;
};

}  // namespace assay::coordinator
