#pragma once

#include <span>

#include "coordinator/campaign.h"
#include "storage/store.h"

/// A campaign as what storage keeps, and back. The entries of its journal are leases and results.
namespace assay::coordinator {

/// Its next revision. If the campaign is running, it is restored as if the holders of the leases had been
/// lost.
storage::Snapshot take_snapshot(Campaign& campaign, std::span<const proto::Lease> unanswered = {});

Campaign restore(storage::Stored stored);

}  // namespace assay::coordinator
