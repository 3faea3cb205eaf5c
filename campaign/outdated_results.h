#pragma once

#include "campaign/campaign_spec.h"

/// Handles the results in a file of an older format that this release would compute differently. Most can be
/// computed again. The results of a misparsed model cannot, because the file does not hold the intended
/// model.
namespace assay::campaign {

/// Returns a sentence for each of the job's files that an earlier release may have misread.
StringList suspected_misparses(const Campaign& campaign, const coordinator::NamedJob& named);
/// Returns those sentences for all jobs, each with the job's name.
StringList suspected_misparses(const Campaign& campaign);
/// Returns the suspected misparses, and then the reasons why resuming would compute some results again.
StringList why_outdated(const Campaign& campaign);

/// Throws InputError if the campaign cannot continue from its stored models.
void reject_suspected_misparses(const Campaign& campaign);
/// Discards the outdated results, and tells the user which they are.
void discard_outdated_results(Campaign& campaign, MessageSink& messages);

}  // namespace assay::campaign
