#pragma once

#include "kernel/requirements/testgen/testgen_job.h"
#include "report/presenter/job_presenter.h"

/// The entry point to all wording and drawing of the results of `assay testgen`.
namespace assay::report {

std::unique_ptr<JobPresenter> make_presenter(const testgen::TestgenJob& job);

/// The job's part of the HTML page.
Html job_section(const testgen::TestgenJob& job);

}  // namespace assay::report
