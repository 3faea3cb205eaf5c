#pragma once

#include <string>

#include "coordinator/campaign.h"

namespace assay::report {

/// A row for each result of any kind of job, with a column for each constant. docs/how-to/report.md has the
/// columns, which may be added to but never changed.
std::string results_as_csv(const coordinator::Campaign& campaign);

}  // namespace assay::report
