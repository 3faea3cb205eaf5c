#pragma once

#include "kernel/verify/jobs/verify_job.h"
#include "report/presenter/job_presenter.h"

/// The presenter for `assay verify`, which produces all text and figures for its results.
namespace assay::report {

std::unique_ptr<JobPresenter> make_presenter(const verify::VerifyJob& job);

/// The job's part of the HTML page.
Html job_section(const verify::VerifyJob& job);

}  // namespace assay::report
