#pragma once

#include "coordinator/campaign.h"
#include "report/presenter/job_presenter.h"

/// Finds the JobPresenter, which makes the text and the charts, for a job of any kind. No other code above
/// the job interface tells the kinds apart.
namespace assay::report {

std::unique_ptr<JobPresenter> presenter_of(const coordinator::NamedJob& named);

/// The command that replays the job's runs from its result file.
std::string simulate_command(const coordinator::NamedJob& named, const std::string& result_file);

}  // namespace assay::report
