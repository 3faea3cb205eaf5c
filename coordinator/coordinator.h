#pragma once

#include <deque>
#include <functional>
#include <set>

#include "coordinator/scheduler.h"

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
class Coordinator {
 public:
  /// Receives each lease before it is sent, and each result that is accepted.
  using Journal = std::function<void(const proto::Message&)>;

  /// The campaign fails once the same units have been lost this many times in a row.
  static constexpr std::uint32_t max_strikes = 5;

  /// If `threads` is 0, each worker uses all its cores.
  Coordinator(Campaign& campaign, proto::Transport& transport, Journal journal, unsigned threads);

  void handle(proto::Envelope envelope);
  void advance(Seconds elapsed);

  bool is_done() const { return scheduler_.is_done(); }
  /// The interruption that a worker has forwarded, if any.
  std::optional<proto::Interruption> interruption() const { return interruption_; }
  /// An error message for each worker that has failed. Those workers get no more work.
  const std::vector<std::string>& failures() const { return failures_; }
  /// The leases that are neither answered nor lost, in the form in which the journal stores them.
  std::vector<proto::Lease> unanswered() const;

 private:
  struct Loan {
    std::uint64_t id;
    Assignment assignment;
    Seconds due;
    bool is_overdue = false;
    bool is_lost = false;

    proto::Lease entry() const;
  };
  struct Worker {
    unsigned threads = 0;  // 0 until the worker has sent Hello.
    std::optional<Loan> loan;
    Seconds last_heard{0};
    std::set<std::uint32_t> known_jobs;
  };

  void welcome(proto::Peer from, const proto::Hello& hello);
  void take(proto::Peer from, proto::Result& result);
  void retire(proto::Peer from, const proto::Failure& failure);
  void require_a_worker() const;
  void check_deadlines();
  void write_off(Loan& loan);
  void dispatch();
  void lend(proto::Peer to, const Assignment& assignment);
  std::string describe(const Assignment& assignment) const;

  Campaign& campaign_;
  proto::Transport& transport_;
  Journal journal_;
  unsigned threads_;
  Scheduler scheduler_;
  std::vector<Worker> workers_;
  std::deque<proto::Peer> idle_;
  std::vector<std::string> failures_;
  std::size_t loans_ = 0;  // The number of leases that are neither answered nor lost.
  bool is_trial_ = false;  // Some units are on their last attempt, and no other lease may run beside them.
  std::uint64_t next_id_ = 1;
  Seconds now_{0};
  Seconds next_check_{0};
  std::optional<proto::Interruption> interruption_;
};

}  // namespace assay::coordinator
