#pragma once

#include <memory>

#include "coordinator/campaign.h"
#include "storage/campaign_store.h"

namespace assay::cli {

/// The result file of a campaign. If it began without one, it gets one once it has something to lose.
class LazyResultFile {
 public:
  /// With no store, `wanted` is the name to try first.
  LazyResultFile(coordinator::Campaign& campaign, std::string wanted, storage::CampaignStore* store);

  /// Both are empty until there is a file.
  const std::optional<std::string>& name() const { return name_; }
  storage::CampaignStore* store() const { return store_; }

  /// Stores the campaign under a name that nothing has: here, or failing that among the temporary files. It
  /// tries only once, and warns if it fails. Returns whether this call has made the file.
  bool create();

 private:
  void create_with_free_name(const std::filesystem::path& wanted);

  coordinator::Campaign& campaign_;
  std::optional<std::string> wanted_, name_;
  storage::CampaignStore* store_;
  std::unique_ptr<storage::CampaignStore> own_store_;
};

}  // namespace assay::cli
