#pragma once

#include "kernel/requirements/testgen/testgen_job.h"
#include "report/presenter/job_presenter.h"

/// The presenter for `assay testgen`, which produces all text and figures for its results.
namespace assay::report {

std::unique_ptr<JobPresenter> make_presenter(const testgen::TestgenJob& job);

/// The job's part of the HTML page.
Html job_section(const testgen::TestgenJob& job);

}  // namespace assay::report
