#pragma once

#include <span>

#include "coordinator/campaign.h"
#include "storage/campaign_store.h"

/// Converts a campaign to a storage::Snapshot, and restores it from a snapshot and the journal entries after
/// it. Each journal entry is a lease or a result.
namespace assay::coordinator {

/// Increments the campaign's revision and returns its snapshot. Pass the outstanding leases of a running
/// campaign: a restored campaign treats them as lost.
storage::Snapshot take_snapshot(Campaign& campaign, std::span<const proto::Lease> outstanding = {});

Campaign restore_campaign(storage::StoredCampaign stored);

}  // namespace assay::coordinator
