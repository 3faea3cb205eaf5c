#pragma once

#include "campaign/campaign_spec.h"

/// What to do with results in a file of an earlier format that would be different today. Most can be computed
/// again. Those of a model that was misread cannot, since the file does not hold the model that was meant.
namespace assay::campaign {

/// Returns a sentence for each of the job's files that an earlier release may have misread.
StringList suspected_misparses(const Campaign& campaign, const coordinator::NamedJob& named);
/// Returns those sentences for all jobs, each with the job's name.
StringList suspected_misparses(const Campaign& campaign);
/// Returns the suspected misparses, and then the reasons for results that a resumption computes again.
StringList why_outdated(const Campaign& campaign);

/// Throws InputError if the campaign cannot go on from the models that are stored with it.
void reject_suspected_misparses(const Campaign& campaign);
/// Discards the results that would be different today, and says which they are.
void discard_outdated_results(Campaign& campaign, MessageSink& messages);

}  // namespace assay::campaign
