#pragma once

#include <string>

#include "coordinator/campaign.h"

/// The table of `assay report --csv`.
namespace assay::report {

/// Returns a row for each result of any kind of job, with a column for each constant. docs/how-to/report.md
/// lists the columns. New ones may be added, but existing ones must not change.
std::string results_as_csv(const coordinator::Campaign& campaign);

}  // namespace assay::report
