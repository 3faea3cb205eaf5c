#pragma once

#include <set>

#include "coordinator/campaign.h"
#include "proto/transport.h"

/// Shares the workers among the work streams of a campaign, and sizes each batch from measured speeds. It
/// only proposes work: lease_manager.h grants the leases and expires them.
namespace assay::coordinator {

/// A batch of units that the scheduler proposes to lease to a worker.
struct WorkAssignment {
  WorkStreamKey key;
  PendingUnits pending;
  Seconds expected_time;  ///< An estimate that includes the preparation time.
  bool can_expire = true;
  GroupDemand group_demand = GroupDemand::OneWorker;
};

/// Decides which units a worker gets next, and how many. These decisions never change a result.
///
/// The policy is least attained service: the stream that has had the least time goes first. So an interrupted
/// sweep of constants has some result for each of their values, and an endless job does not starve the
/// others. A worker must *prepare* a stream before it works on it, for example by compiling the model. At
/// first it stays on a stream only briefly. Its stays grow until the preparation is a small fraction of each.
class WorkScheduler {
 public:
  WorkScheduler(Campaign& campaign, unsigned worker_count);

  bool is_done() const { return streams_.empty(); }
  std::size_t unfinished_job_count() const;

  /// Returns nullopt if all needed units are leased. Call `commit` if the assignment is granted.
  std::optional<WorkAssignment> propose(proto::PeerId worker, unsigned threads);
  void commit(proto::PeerId worker, const WorkAssignment& assignment);
  /// Updates the measured speeds and the queues. Call it after Campaign::accept_result, even if that returned
  /// false.
  void record_result(const proto::LeaseResult& result);
  void reopen_units(WorkStreamKey key, const PendingUnits& pending);

 private:
  struct Throughput {
    double units_per_second = 0;
    std::uint64_t units = 0;  // The number of units in the measurement.
  };
  /// The scheduling state of an unfinished stream.
  struct StreamState {
    Seconds service_time{0};
    Throughput per_thread;
    Seconds preparation_time{1};
  };
  /// The stream that a worker has prepared. The worker stays on it for a while, to amortize the preparation.
  struct WorkerAffinity {
    std::optional<WorkStreamKey> key;
    Throughput throughput;
    Seconds remaining_time{0};  // How much longer the worker stays on the stream.
    // The estimated time of the current lease. It counts as the stream's service until the true time is
    // known.
    Seconds charged_time{0};
  };
  using StreamQueue = std::set<std::pair<Seconds, WorkStreamKey>>;
  enum class Demand : std::uint8_t { Likely, Speculative };

  void admit_new_streams(std::uint32_t job);
  void requeue(WorkStreamKey key, Seconds more_service);
  std::optional<WorkAssignment> make_assignment(WorkStreamKey key, Demand demand,
                                                const WorkerAffinity& affinity, unsigned threads);

  Campaign& campaign_;
  std::vector<WorkStreamId> admitted_stream_counts_;  // Indexed by job.
  std::vector<WorkerAffinity> affinities_;            // Indexed by worker.
  double lease_time_scale_;                           // A factor on the duration of all leases.
  std::map<WorkStreamKey, StreamState> streams_;
  StreamQueue likely_;  // Streams that may have open units before their expected end.
  // Streams that may have open units after it. These go only to workers that would otherwise be idle.
  StreamQueue speculative_;
};

}  // namespace assay::coordinator
