#include "cli/lazy_result_file.h"

#include <fmt/format.h>

#include <utility>

#include "cli/terminal.h"
#include "coordinator/campaign_snapshot.h"
#include "report/files/output_file.h"

namespace assay::cli {

LazyResultFile::LazyResultFile(coordinator::Campaign& campaign, std::string wanted,
                               storage::CampaignStore* store)
    : campaign_(campaign), store_(store) {
  (store != nullptr ? name_ : wanted_) = std::move(wanted);
}

bool LazyResultFile::create() {
  if (!wanted_) return false;
  const std::filesystem::path wanted = *std::exchange(wanted_, std::nullopt);
  std::string reason;
  for (const bool is_here : {true, false}) {
    try {
      create_with_free_name(is_here ? wanted : std::filesystem::temp_directory_path() / wanted);
      return true;
    } catch (const std::exception& error) {
      if (is_here) reason = error.what();
    }
  }
  print_to_stderr(fmt::format("assay: warning: the campaign cannot be kept for resuming:\n{}\n", reason));
  return false;
}

void LazyResultFile::create_with_free_name(const std::filesystem::path& wanted) {
  for (int number = 1; !name_; ++number) {
    const std::string name = report::numbered_name(wanted, number);
    if (std::filesystem::exists(name) || storage::exists(name) || storage::is_being_written(name)) continue;
    auto store = std::make_unique<storage::CampaignStore>(name);
    if (storage::exists(name)) continue;  // The same command, started twice, has come first.
    store->close(coordinator::take_snapshot(campaign_));
    own_store_ = std::move(store);
    store_ = own_store_.get();
    name_ = name;
  }
}

}  // namespace assay::cli
