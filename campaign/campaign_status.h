#pragma once

#include "campaign/campaign_spec.h"
#include "kernel/support/stopwatch.h"

/// How far a campaign has come, and what its results amount to.
namespace assay::campaign {

struct CampaignStatus {
  /// The name of its state, or "killed" if it was running and no process has its result file.
  std::string state;
  JobProgress progress;
  std::optional<Seconds> time_left;
};

/// Loads a result file that another process may be writing. Throws InputError.
std::pair<Campaign, CampaignStatus> load_with_status(const std::string& file, MessageSink& messages);

/// How much older the worker's last result is than the campaign's newest, if it is too old to count on the
/// worker.
std::optional<Seconds> long_silence_of(const coordinator::WorkerRecord& worker, const Campaign& campaign);

/// Where several apply, a campaign has the first of Unfinished, BadInput, Failed, Violated and Undecided.
enum class CampaignOutcome : std::uint8_t {
  Satisfied,   ///< All is answered, and nothing is violated.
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
