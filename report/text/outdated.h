#pragma once

#include <string>
#include <vector>

#include "coordinator/campaign.h"

/// What is wrong with the results in a file of an earlier format. Most can be worked out again, but not those
/// of a model that was misread, since the file does not hold the model that was meant.
namespace assay::report {

/// A sentence for each file that the job's release may have misread.
std::vector<std::string> suspected_misparses(const coordinator::Campaign& campaign,
                                             const coordinator::NamedJob& named);
/// The same of all jobs, each with its name.
std::vector<std::string> suspected_misparses(const coordinator::Campaign& campaign);

/// The misreadings, and then the reasons that `resume` mends.
std::vector<std::string> why_outdated(const coordinator::Campaign& campaign);

}  // namespace assay::report
