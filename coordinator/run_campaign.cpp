#include "coordinator/run_campaign.h"

#include "coordinator/campaign_snapshot.h"
#include "coordinator/lease_manager.h"

namespace assay::coordinator {
namespace {

constexpr Seconds poll_interval{0.02};
constexpr Seconds sync_interval{1};
constexpr Seconds publishing_interval{10};
/// Workers wait while a checkpoint is written, so checkpoints may take only this fraction of the time.
constexpr double max_checkpoint_time_fraction = 0.005;

/// Appends to the journal, and decides when to sync it and when to compact it by a checkpoint.
class Checkpointer {
 public:
  Checkpointer(storage::CampaignStore* store, Campaign& campaign) : store_(store), campaign_(campaign) {}

  void append_entry(const proto::Message& entry) {
    if (store_) store_->append(proto::encode(entry));
  }

  void write_if_due(const LeaseManager& lease_manager, const CampaignRunOptions& options) {
    if (!store_) {
      store_ = options.late_store();
      if (store_) checkpoint(lease_manager);
      return;
    }
    const Seconds age = since_checkpoint_.elapsed();
    if (age * max_checkpoint_time_fraction > checkpoint_duration_ &&
        (age > publishing_interval || store_->needs_compaction())) {
      checkpoint(lease_manager);
    } else if (since_sync_.elapsed() > sync_interval) {
      store_->sync();
      since_sync_ = {};
    }
  }

  void checkpoint(const LeaseManager& lease_manager) {
    const Stopwatch writing;
    if (store_) store_->checkpoint(take_snapshot(campaign_, lease_manager.outstanding_leases()));
    checkpoint_duration_ = writing.elapsed();
    since_checkpoint_ = since_sync_ = {};
  }

  void close() {
    if (store_) store_->close(take_snapshot(campaign_));
  }

 private:
  storage::CampaignStore* store_;
  Campaign& campaign_;
  Stopwatch since_checkpoint_, since_sync_;
  Seconds checkpoint_duration_{0};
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
  Stopwatch lap;
  Checkpointer checkpointer(store, campaign);
  LeaseManager lease_manager(
      campaign, transport, [&](const proto::Message& entry) { checkpointer.append_entry(entry); },
      options.threads);
  if (!lease_manager.is_done()) checkpointer.checkpoint(lease_manager);

  std::optional<proto::Interruption> interruption;
  std::size_t failures_reported = 0;
  try {
    while (!lease_manager.is_done() && !interruption) {
      std::optional<proto::Envelope> envelope = transport.receive(poll_interval);
      lease_manager.advance_time(std::exchange(lap, {}).elapsed());
      if (envelope) lease_manager.handle_message(std::move(*envelope));
      checkpointer.write_if_due(lease_manager, options);
      while (failures_reported < lease_manager.failures().size())
        options.on_failure(lease_manager.failures()[failures_reported++]);
      options.on_progress();
      interruption = lease_manager.interruption() ? lease_manager.interruption() : options.interruption();
    }
  } catch (const WorkerError&) {
    campaign.state = CampaignState::Failed;
    checkpointer.close();
    throw;
  }
  campaign.state = lease_manager.is_done() ? campaign.final_state() : state_after(*interruption);
  checkpointer.close();
}

}  // namespace assay::coordinator
