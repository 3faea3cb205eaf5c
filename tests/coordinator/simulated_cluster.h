#pragma once

#include <functional>
#include <map>
#include <random>

#include "coordinator/campaign_snapshot.h"
#include "coordinator/lease_manager.h"
#include "worker/lease_executor.h"

namespace assay::test {

/// Chances for each message or lease.
struct Faults {
  double delay = 0;  ///< By up to half a minute, which also reorders messages.
  double duplicate = 0;
  double lost_worker = 0;                    ///< It falls silent, and the job goes on.
  double crash = 0;                          ///< Of the whole job, which may tear the tail off the journal.
  std::optional<std::uint64_t> deadly_unit;  ///< Crashes the job every time.
};

/// The real coordinator and real workshops, on a virtual clock and network. A seed settles all that
/// happens, so any failure can be replayed.
class SimulatedCluster final : proto::Transport {
 public:
  struct Totals {
    unsigned starts = 0;
    unsigned false_alarms = 0;
    std::uint64_t units_computed = 0;
    Seconds time{0};
  };

  SimulatedCluster(coordinator::Campaign campaign, const Faults& faults, std::uint32_t seed);

  /// Starts and restarts the campaign, each time with up to `most_workers`, until it ends.
  /// Returns it as storage has it. Throws WorkerError if the coordinator gives up on a deadly unit.
  coordinator::Campaign run(unsigned most_workers);
  const Totals& totals() const { return totals_; }

 private:
  struct Worker {
    worker::LeaseExecutor executor;
    Seconds per_unit;
    Seconds busy_until{0};
    bool is_lost = false;
  };

  unsigned peer_count() const override { return static_cast<unsigned>(workers_.size()); }
  void send(proto::PeerId to, const proto::Message& message) override;
  std::optional<proto::Envelope> receive(Seconds) override { return std::nullopt; }

  /// Returns whether the campaign ended.
  bool start(unsigned workers);
  void work(proto::PeerId peer, const proto::Lease& lease);
  void beat(proto::PeerId peer);
  void reply(proto::PeerId from, const proto::Message& message, Seconds after);
  void carry(Seconds after, const std::function<void()>& arrival);
  double uniform() { return static_cast<double>(random_()) * 0x1p-32; }
  bool happens(double chance) { return uniform() < chance; }

  Faults faults_;
  std::mt19937 random_;
  storage::StoredCampaign disk_;
  Totals totals_;
  std::vector<Worker> workers_;
  std::multimap<Seconds, std::function<void()>> events_;
  coordinator::LeaseManager* lease_manager_ = nullptr;
  bool has_crashed_ = false;
};

}  // namespace assay::test
