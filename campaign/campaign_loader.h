#pragma once

#include "campaign/campaign_spec.h"
#include "storage/campaign_store.h"

/// Finds the campaign that a user means: a new one, or the one in a result file. Opening writes nothing. The
/// functions that open or load throw InputError.
namespace assay::campaign {

struct ResultFileOptions {
  std::optional<std::string> file;
  bool force = false;  ///< Whether a file that holds something else may be replaced.
};

struct OpenedCampaign {
  Campaign campaign;
  std::string file;  ///< The result file that was asked for, or a default name.
  bool is_resumed = false;
  bool is_edited = false;   ///< It is resumed, but one of its jobs has been edited since.
  bool is_damaged = false;  ///< The result file is damaged, and the campaign comes from its journal.
};

/// Returns the campaign in the result file if it matches the spec or an earlier version of the spec, and
/// otherwise a new campaign. It refuses a file that holds anything else, unless `output.force` is set.
OpenedCampaign open_campaign(const CampaignSpec& spec, const ResultFileOptions& output,
                             MessageSink& messages);
OpenedCampaign open_result_file(const std::string& file, MessageSink& messages);

/// Opens a result file only to read its results.
Campaign load_campaign(const std::string& file, MessageSink& messages);

/// The holder of the store calls this before its first write. It discards the journal of a campaign that is
/// being replaced, and keeps the bytes of a damaged result file under another name.
void prepare_store(storage::CampaignStore& store, const OpenedCampaign& opened, MessageSink& messages);

/// Returns the campaign file and the sources of all jobs. No output may replace them.
StringList source_files_of(const Campaign& campaign);

/// Returns the job with that name. If no name is given, the campaign must have only one job.
const coordinator::NamedJob& find_job(const Campaign& campaign, const std::optional<std::string>& name);

}  // namespace assay::campaign
