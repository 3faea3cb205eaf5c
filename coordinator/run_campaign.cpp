#include "coordinator/run_campaign.h"

#include "coordinator/campaign_snapshot.h"
#include "coordinator/lease_manager.h"
#include "kernel/support/thread_time.h"
#include "storage/checkpoint_folder.h"

namespace assay::coordinator {
namespace {

constexpr Seconds poll_interval{0.02};
constexpr Seconds snapshot_interval{10};
/// Snapshots may take this fraction of a core, unless they would then be further apart than the longest
/// interval.
constexpr double max_snapshot_time_fraction = 0.005;
constexpr Seconds longest_interval{900};
/// The journal records leases only after the first snapshot. Without a short wait for that snapshot, a unit
/// that crashes the process at once would never have its failures counted.
constexpr Seconds first_snapshot_wait{0.25};

/// Appends to the journal, and decides when to compact it by a snapshot.
class CampaignRecorder {
 public:
  CampaignRecorder(storage::CampaignStore* store, Campaign& campaign) : store_(store), campaign_(campaign) {}

  void append_entry(const proto::Message& entry) {
    if (store_) store_->append(proto::encode(entry));
  }

  void write_if_due(LeaseManager& lease_manager, const CampaignRunOptions& options) {
    if (!store_) {
      store_ = options.late_store();
      write_first_snapshot(lease_manager);
      return;
    }
    if (!store_->wait_for_snapshot({})) return;
    const Seconds age = since_snapshot_.elapsed();
    const Seconds cost = take_snapshot_cost_ + store_->snapshot_cost();
    if (age > std::min(cost / max_snapshot_time_fraction, longest_interval) &&
        (age > snapshot_interval || store_->needs_compaction()))
      start_snapshot(lease_manager);
  }

  void write_first_snapshot(LeaseManager& lease_manager) {
    if (!store_) return;
    lease_manager.announce({std::filesystem::absolute(storage::checkpoint_folder_of(store_->path()))});
    start_snapshot(lease_manager);
    store_->wait_for_snapshot(first_snapshot_wait);
  }

  void close() {
    if (!store_) return;
    store_->close(take_snapshot(campaign_));
    if (campaign_.state == CampaignState::Complete) storage::remove_checkpoints(store_->path());
  }

 private:
  void start_snapshot(const LeaseManager& lease_manager) {
    const Seconds start = thread_time();
    store_->start_snapshot(take_snapshot(campaign_, lease_manager.outstanding_leases()));
    take_snapshot_cost_ = thread_time() - start;
    since_snapshot_ = {};
  }

  storage::CampaignStore* store_;
  Campaign& campaign_;
  Stopwatch since_snapshot_;
  Seconds take_snapshot_cost_{0};
};

CampaignState state_after(proto::Interruption interruption) {
  switch (interruption) {
    case proto::Interruption::Stop: return CampaignState::Stopped;
    case proto::Interruption::Pause: return CampaignState::Paused;
    case proto::Interruption::Terminate: return CampaignState::Terminated;
  }
  unreachable();
}

}  // namespace

void run_campaign(Campaign& campaign, proto::Transport& transport, storage::CampaignStore* store,
                  const CampaignRunOptions& options) {
  ensure(campaign.format == storage::format_version, "new results would be mixed with outdated ones");
  Stopwatch since_last_iteration;
  CampaignRecorder recorder(store, campaign);
  LeaseManager lease_manager(
      campaign, transport, [&](const proto::Message& entry) { recorder.append_entry(entry); },
      options.threads);
  if (!lease_manager.is_done()) recorder.write_first_snapshot(lease_manager);

  std::optional<proto::Interruption> interruption;
  try {
    while (!lease_manager.is_done() && !interruption) {
      std::optional<proto::Envelope> envelope = transport.receive(poll_interval);
      lease_manager.advance_time(std::exchange(since_last_iteration, {}).elapsed());
      if (envelope) lease_manager.handle_message(std::move(*envelope));
      recorder.write_if_due(lease_manager, options);
      for (const std::string& warning : lease_manager.take_warnings()) options.on_warning(warning);
      options.on_progress();
      interruption = lease_manager.interruption() ? lease_manager.interruption() : options.interruption();
    }
  } catch (const WorkerError&) {
    campaign.state = CampaignState::Failed;
    recorder.close();
    throw;
  }
  // A job may have computed for long on its last result.
  campaign.timing.wall_seconds += since_last_iteration.elapsed().count();
  campaign.state = lease_manager.is_done() ? campaign.final_state() : state_after(*interruption);
  recorder.close();
}

}  // namespace assay::coordinator
