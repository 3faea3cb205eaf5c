#pragma once

#include "kernel/tesl/tesl_job.h"
#include "report/presenter/job_presenter.h"

/// The presenter for `assay tesl`, which produces all text and figures for its results.
namespace assay::report {

std::unique_ptr<JobPresenter> make_presenter(const tesl::TeslJob& job);

/// The job's part of the HTML page.
Html job_section(const tesl::TeslJob& job);

}  // namespace assay::report
