#pragma once

#include "kernel/verify/jobs/argue_job.h"
#include "report/presenter/job_presenter.h"

/// The presenter for `assay argue`, which produces all text and figures for its results.
namespace assay::report {

std::unique_ptr<JobPresenter> make_presenter(const verify::ArgueJob& job);

/// The job's part of the HTML page.
Html job_section(const verify::ArgueJob& job);

}  // namespace assay::report
