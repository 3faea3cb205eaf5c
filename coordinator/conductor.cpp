#include "coordinator/conductor.h"

#include "coordinator/campaign_snapshot.h"
#include "coordinator/coordinator.h"

namespace assay::coordinator {
namespace {

constexpr Seconds glance{0.02};
constexpr Seconds sync_interval{1};
constexpr Seconds publishing_interval{10};
/// Workers wait while a checkpoint is written, so checkpoints may take only this fraction of the time.
constexpr double checkpoint_share = 0.005;

/// Appends to the journal, and decides when to sync it and when to compact it by a checkpoint.
class Scribe {
 public:
  Scribe(storage::Store* store, Campaign& campaign) : store_(store), campaign_(campaign) {}

  void record(const proto::Message& entry) {
    if (store_) store_->append(proto::encode(entry));
  }

  void keep_up(const Coordinator& coordinator, const Conditions& conditions) {
    if (!store_) {
      store_ = conditions.late_store();
      if (store_) checkpoint(coordinator);
      return;
    }
    const Seconds age = since_checkpoint_.elapsed();
    if (age * checkpoint_share > cost_ && (age > publishing_interval || store_->wants_compacting())) {
      checkpoint(coordinator);
    } else if (since_sync_.elapsed() > sync_interval) {
      store_->sync();
      since_sync_ = {};
    }
  }

  void checkpoint(const Coordinator& coordinator) {
    const Stopwatch writing;
    if (store_) store_->checkpoint(take_snapshot(campaign_, coordinator.unanswered()));
    cost_ = writing.elapsed();
    since_checkpoint_ = since_sync_ = {};
  }

  void close() {
    if (store_) store_->close(take_snapshot(campaign_));
  }

 private:
  storage::Store* store_;
  Campaign& campaign_;
  Stopwatch since_checkpoint_, since_sync_;
  Seconds cost_{0};
};

State state_after(proto::Interruption interruption) {
  switch (interruption) {
    case proto::Interruption::Stop: return State::Stopped;
    case proto::Interruption::Pause: return State::Paused;
    case proto::Interruption::Terminate: return State::Terminated;
  }
  unreachable();
}

}  // namespace

void conduct(Campaign& campaign, proto::Transport& transport, storage::Store* store,
             const Conditions& conditions) {
  ensure(campaign.format == storage::format_version, "new results would be mixed with outdated ones");
  Stopwatch lap;
  Scribe scribe(store, campaign);
  Coordinator coordinator(
      campaign, transport, [&](const proto::Message& entry) { scribe.record(entry); }, conditions.threads);
  if (!coordinator.is_done()) scribe.checkpoint(coordinator);

  std::optional<proto::Interruption> interruption;
  std::size_t failures_told = 0;
  try {
    while (!coordinator.is_done() && !interruption) {
      std::optional<proto::Envelope> envelope = transport.receive(glance);
      coordinator.advance(std::exchange(lap, {}).elapsed());
      if (envelope) coordinator.handle(std::move(*envelope));
      scribe.keep_up(coordinator, conditions);
      while (failures_told < coordinator.failures().size())
        conditions.on_failure(coordinator.failures()[failures_told++]);
      conditions.on_progress();
      interruption = coordinator.interruption() ? coordinator.interruption() : conditions.interruption();
    }
  } catch (const WorkerError&) {
    campaign.state = State::Failed;
    scribe.close();
    throw;
  }
  campaign.state = coordinator.is_done() ? campaign.final_state() : state_after(*interruption);
  scribe.close();
}

}  // namespace assay::coordinator
