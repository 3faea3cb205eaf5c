#pragma once

#include "kernel/smc/check_job.h"
#include "report/presenter/job_presenter.h"

/// The presenter for `assay check`, which produces all text and figures for its results.
namespace assay::report {

std::unique_ptr<JobPresenter> make_presenter(const smc::CheckJob& job);

/// The job's part of the HTML page. `simulate` is the command that replays its runs.
Html job_section(const smc::CheckJob& job, const std::string& simulate);

}  // namespace assay::report
