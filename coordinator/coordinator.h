#pragma once

#include <deque>
#include <functional>
#include <set>

#include "coordinator/scheduler.h"

namespace assay::coordinator {

/// Work cannot go on, though the campaign's files are sound.
struct WorkerError : MachineError {
  using MachineError::MachineError;
};

/// Leases units to workers and takes their results, whatever becomes of the workers.
///
/// It never waits and reads no clock: it is told of messages and of time passing. So the same code runs
/// a cluster and a seeded simulation of one. Both calls may throw WorkerError.
class Coordinator {
 public:
  /// Takes each lease before it is sent, and each result that counts.
  using Journal = std::function<void(const proto::Message&)>;

  /// Units are given up on once this many workers in a row were lost with them.
  static constexpr std::uint32_t max_strikes = 5;

  /// With 0 threads, each worker uses all its cores.
  Coordinator(Campaign& campaign, proto::Transport& transport, Journal journal, unsigned threads);

  void handle(proto::Envelope envelope);
  void advance(Seconds elapsed);

  bool is_done() const { return scheduler_.is_done(); }
  /// If a worker has passed one on.
  std::optional<proto::Interruption> interruption() const { return interruption_; }
  /// Why each worker that gets no more work failed.
  const std::vector<std::string>& failures() const { return failures_; }
  /// As the journal has them.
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
    unsigned threads = 0;  // 0 until it has said hello.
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
  std::size_t loans_ = 0;  // That are not lost.
  bool is_trial_ = false;  // Units are on their last try, which they make alone.
  std::uint64_t next_id_ = 1;
  Seconds now_{0};
  Seconds next_check_{0};
  std::optional<proto::Interruption> interruption_;
};

}  // namespace assay::coordinator
