#pragma once

#include <set>

#include "coordinator/campaign.h"
#include "proto/transport.h"

/// Shares the workers among the work streams of a campaign, and sizes each batch from measured speeds. It
/// only proposes work: lease_manager.h grants the leases and expires them.
namespace assay::coordinator {

struct Assignment {
  StrandKey key;
  Claim claim;
  Seconds expected;  ///< An estimate that includes the preparation time.
  bool may_be_overdue = true;
};

/// Decides which units a worker gets next, and how many. These decisions never change a result.
///
/// The policy is least attained service: the stream that has had the least time goes first. So an interrupted
/// sweep has bounds at every point, and an endless job does not starve the others. A worker's first turns on
/// a stream are short. They grow until preparing the stream is a small part of each turn.
class Scheduler {
 public:
  Scheduler(Campaign& campaign, unsigned worker_count);

  bool is_done() const { return lines_.empty(); }

  /// Returns nullopt if all needed units are leased. Call `commit` if the assignment is granted.
  std::optional<Assignment> propose(proto::Peer worker, unsigned threads);
  void commit(proto::Peer worker, const Assignment& assignment);
  /// Updates the measured speeds and the queues. Call it after Campaign::accept_result, even if that returned
  /// false.
  void learn(const proto::Result& result);
  void give_back(StrandKey key, const Claim& claim);

 private:
  struct Pace {
    double units_per_second = 0;
    std::uint64_t units = 0;  // The number of units in the measurement.
  };
  /// The scheduling state of an unfinished stream.
  struct Line {
    Seconds service{0};
    Pace per_thread;
    Seconds preparation{1};
  };
  /// The stream that a worker has prepared. The worker stays on it for a while, to amortize the preparation.
  struct Habit {
    std::optional<StrandKey> key;
    Pace pace;
    Seconds credit{0};   // How much longer the worker stays on the stream.
    // The estimated time of the current lease. It counts as the stream's service until the true time is
    // known.
    Seconds charged{0};
  };
  using Queue = std::set<std::pair<Seconds, StrandKey>>;
  enum class Need : std::uint8_t { Likely, Possible };

  void admit_new_strands(std::uint32_t job);
  void requeue(StrandKey key, Seconds more_service);
  std::optional<Assignment> cut(StrandKey key, Need need, const Habit& habit, unsigned threads);

  Campaign& campaign_;
  std::vector<jobs::StrandId> admitted_;  // Indexed by job.
  std::vector<Habit> habits_;             // Indexed by worker.
  double stretch_;                        // A factor on the duration of all leases.
  std::map<StrandKey, Line> lines_;
  Queue likely_;    // Streams that may have open units before their expected end.
  // Streams that may have open units after it. These go only to workers that would otherwise be idle.
  Queue possible_;
};

}  // namespace assay::coordinator
