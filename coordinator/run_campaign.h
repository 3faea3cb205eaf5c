#pragma once

#include <functional>

#include "coordinator/campaign.h"
#include "proto/transport.h"
#include "storage/campaign_store.h"

/// The main loop of rank 0. It connects the LeaseManager to the real clock and the transport, and decides
/// when to write a snapshot.
namespace assay::coordinator {

struct CampaignRunOptions {
  unsigned threads = 0;  ///< Threads per worker. 0 means all of the worker's cores.
  std::function<std::optional<proto::Interruption>()> interruption;
  std::function<void()> on_progress;  ///< Called in each iteration of the loop.
  /// Reports a fault that the campaign survives, such as a failed worker.
  std::function<void(const std::string&)> on_warning;
  /// Polled while the campaign has no result file, so that it can get one while it runs. It returns null, or
  /// a store that outlives the call of `run_campaign`.
  std::function<storage::CampaignStore*()> late_store = [] { return nullptr; };
};

/// Runs a campaign until it has no more work or is interrupted, and records which in `campaign.state`. With a
/// store, each result is on disk within a second. After a MachineError the campaign can still be resumed from
/// the store. If only the final write failed, the state is not `Running`.
void run_campaign(Campaign& campaign, proto::Transport& transport, storage::CampaignStore* store,
                  const CampaignRunOptions& options);

}  // namespace assay::coordinator
