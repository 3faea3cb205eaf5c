#pragma once

#include "campaign/campaign_spec.h"
#include "kernel/support/stopwatch.h"

/// Summarises the progress of a campaign and its overall outcome.
namespace assay::campaign {

struct CampaignStatus {
  /// The name of the campaign's state, or "killed" if that is Running but no process has locked the file.
  std::string state;
  JobProgress progress;
  std::optional<Seconds> time_left;
};

/// Loads a result file that another process may be writing. Throws InputError.
std::pair<Campaign, CampaignStatus> load_with_status(const std::string& file, MessageSink& messages);

/// Returns the time from the worker's last result to the campaign's newest result, if it is so long that the
/// worker may be dead.
std::optional<Seconds> long_silence_of(const coordinator::WorkerRecord& worker, const Campaign& campaign);

/// Where several apply, a campaign has the first of Unfinished, BadInput, Failed, Violated and Undecided.
enum class CampaignOutcome : std::uint8_t {
  Satisfied,   ///< Every query is answered, and nothing is violated.
  Violated,    ///< There is a violation, a fault, or an argument that is not valid.
  Undecided,   ///< The campaign is complete, but a result has no verdict or no value.
  Unfinished,  ///< It was stopped or has spent a budget, and can be resumed.
  BadInput,    ///< A model or a property has an error.
  Failed,      ///< The machine has failed.
};

CampaignOutcome outcome_of(const Campaign& campaign);
/// Whether a model or a property of any job has shown an error.
bool has_errors(const Campaign& campaign);

}  // namespace assay::campaign
