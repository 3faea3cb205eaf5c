#pragma once

#include "kernel/tesl/tesl_job.h"
#include "report/presenter/job_presenter.h"

/// The entry point to all wording and drawing of the results of `assay tesl`.
namespace assay::report {

std::unique_ptr<JobPresenter> make_presenter(const tesl::TeslJob& job);

/// The job's part of the HTML page.
Html job_section(const tesl::TeslJob& job);

}  // namespace assay::report
