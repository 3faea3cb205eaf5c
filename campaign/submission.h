#pragma once

#include "campaign/campaign_loader.h"
#include "campaign/extension.h"

/// Prepares a campaign that other processes will run later, such as those of a batch system.
namespace assay::campaign {

/// A submission is validated now, so that it does not fail after hours in a queue. Its seed and its result
/// file are fixed now too, so that every start runs the same campaign.
class Submission {
 public:
  // The arguments are those of a Session. Neither constructor writes anything, and both throw InputError.
  Submission(const CampaignSpec& spec, const ResultFileOptions& output, const std::string& command,
             MessageSink& messages);
  Submission(const std::string& file, const CampaignExtension& extension, MessageSink& messages);

  const Campaign& campaign() const { return opened_.campaign; }
  const std::string& result_file() const { return opened_.file; }

  /// Locks the result file and calls `enqueue`. Only if that returns is the campaign stored, as paused, so a
  /// submission that is refused changes no result file.
  void submit(const std::function<void()>& enqueue);

 private:
  MessageSink& messages_;
  OpenedCampaign opened_;
  bool is_stored_ = true;  // Whether the result file is known to hold this version of the campaign.
};

}  // namespace assay::campaign
