#pragma once

#include <set>

#include "coordinator/campaign.h"
#include "proto/transport.h"

namespace assay::coordinator {

struct Assignment {
  StrandKey key;
  Claim claim;
  Seconds expected;  ///< A guess, preparation included.
  bool may_be_overdue = true;
};

/// Decides which units a worker gets next, and how many. None of that changes a result.
///
/// The strand that has had the least time goes first, so a sweep that is cut short has bounds at every
/// point and one endless job starves no other. First turns are short, and they grow until preparing a
/// strand is a small part of its turn.
class Scheduler {
 public:
  Scheduler(Campaign& campaign, unsigned worker_count);

  bool is_done() const { return lines_.empty(); }

  /// Nothing if all that is needed has been leased.
  std::optional<Assignment> propose(proto::Peer worker, unsigned threads);
  void commit(proto::Peer worker, const Assignment& assignment);
  /// After a result was offered to the campaign.
  void learn(const proto::Result& result);
  void give_back(StrandKey key, const Claim& claim);

 private:
  /// A measured speed.
  struct Pace {
    double units_per_second = 0;
    std::uint64_t units = 0;  // In the measurement.
  };
  /// An unfinished strand.
  struct Line {
    Seconds service{0};
    Pace per_thread;
    Seconds preparation{1};
  };
  struct Habit {
    std::optional<StrandKey> key;
    Pace pace;
    Seconds credit{0};   // For which it still stays with that strand.
    Seconds charged{0};  // To the strand for its lease, until the true time is known.
  };
  using Queue = std::set<std::pair<Seconds, StrandKey>>;
  enum class Need : std::uint8_t { Likely, Possible };

  void admit_new_strands(std::uint32_t job);
  void requeue(StrandKey key, Seconds more_service);
  std::optional<Assignment> cut(StrandKey key, Need need, const Habit& habit, unsigned threads);

  Campaign& campaign_;
  std::vector<jobs::StrandId> admitted_;  // By job.
  std::vector<Habit> habits_;             // By worker.
  double stretch_;                        // Of all leases.
  std::map<StrandKey, Line> lines_;
  Queue likely_;    // Strands that may have open units before their forecast end.
  Queue possible_;  // Those that may have some after it, for workers that would otherwise idle.
};

}  // namespace assay::coordinator
