#include "campaign/submission.h"

#include <algorithm>

#include "coordinator/campaign_snapshot.h"

namespace assay::campaign {

Submission::Submission(const CampaignSpec& spec, const ResultFileOptions& output, const std::string& command,
                       MessageSink& messages)
    : messages_(messages), opened_(open_campaign(spec, output, messages)) {
  if (!output.file && storage::exists(opened_.file))
    opened_ = open_campaign(spec, {opened_.file, output.force}, messages);
  opened_.campaign.command = command;
  const auto may_be_edited = [](const coordinator::NamedJob& named) {
    return named.job->traits().is_incremental;
  };
  is_stored_ = opened_.is_resumed && std::ranges::none_of(opened_.campaign.jobs, may_be_edited);
}

Submission::Submission(const std::string& file, const CampaignExtension& extension, MessageSink& messages)
    : messages_(messages), opened_{load_campaign(file, messages), file} {
  // This only tests that the new goal or budget is valid. The process that runs the campaign applies and
  // stores it.
  extend_campaign(opened_.campaign, extension, messages);
}

void Submission::submit(const std::function<void()>& enqueue) {
  storage::CampaignStore store(opened_.file);
  enqueue();
  if (is_stored_) return;
  prepare_store(store, opened_, messages_);
  opened_.campaign.state = coordinator::CampaignState::Paused;
  store.close(coordinator::take_snapshot(opened_.campaign));
}

}  // namespace assay::campaign
