#pragma once

#include <functional>

#include "cli/campaign_output.h"
#include "cli/options.h"
#include "report/text/campaign_status.h"

/// Which campaign a command means: a new one, or the one in its result file.
namespace assay::cli {

/// A campaign before its seed is settled, which an existing result file may do.
struct CampaignSpec {
  std::string stem;                 ///< For the name of a result file.
  std::vector<std::string> inputs;  ///< The files that it is read from, other than those of its jobs.
  std::optional<std::uint64_t> seed;
  /// Throws InputError.
  std::function<std::vector<coordinator::NamedJob>(std::uint64_t seed)> make_jobs;
  std::optional<Source> campaign_file;

  Campaign build(std::uint64_t default_seed) const;
};

CampaignSpec single_job_spec(const std::string& file, const OptionalValue& seed,
                             const std::function<std::unique_ptr<Job>(std::uint64_t)>& make);

CampaignSpec make_campaign_spec(const CheckCommand& command);
CampaignSpec make_campaign_spec(const VerifyCommand& command);
CampaignSpec make_campaign_spec(const ArgueCommand& command);
CampaignSpec make_campaign_spec(const TeslCommand& command);
CampaignSpec make_campaign_spec(const TestgenCommand& command);
CampaignSpec make_campaign_spec(const RunCommand& command);

struct OpenedCampaign {
  Campaign campaign;
  std::string file;  ///< The one asked for, or a default name.
  bool is_resumed = false;
  bool is_edited = false;   ///< It is resumed, but not as the file has it.
  bool is_damaged = false;  ///< The file is, and the campaign is from its journal.
};

/// The campaign that the result file holds if that is the one wanted or an earlier draft of its arguments,
/// and else a new one. It writes nothing. Throws InputError if the file holds anything else and may not be
/// replaced.
OpenedCampaign open_campaign(const CampaignSpec& spec, const OutputOptions& output);

/// Throws InputError, as does the next.
OpenedCampaign open_result_file(const std::string& result_file);
Campaign load_campaign(const std::string& result_file);

/// For the holder of the store: keeps a damaged file under another name, before the campaign takes its place.
void back_up_damaged_file(const OpenedCampaign& opened);

/// The same, of a file that another process may be writing.
std::pair<Campaign, report::CampaignStatus> load_with_status(const std::string& result_file);

/// Gives it the tighter goal or the larger budget that the command names, if any. Throws InputError.
void extend_campaign(Campaign& campaign, const ResumeCommand& command);

/// The options of the command, with the suite of a testgen job going where it was first meant to unless they
/// name another place. Throws InputError.
SessionOptions options_for_resuming(const Campaign& campaign, const ResumeCommand& command);

/// Discards the results of an earlier format that would be different today, and tells the user which.
/// Throws InputError if the release that stored a model may have misread it.
void upgrade_campaign(Campaign& campaign);

}  // namespace assay::cli
