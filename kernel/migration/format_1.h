#pragma once

#include "kernel/migration/job_migration.h"

/// Opens the jobs of result files whose `format_version` is 1. Each kind has a source file, which also has
/// its rules for outdated results: those that this release would compute differently. job_migration.h
/// explains the steps.
namespace assay::format_1 {

OpenedJob open_check_job(std::vector<Table> tables);
/// Opens a verify job or an argue job.
OpenedJob open_leaf_job(const std::string& kind, std::vector<Table> tables);
OpenedJob open_tesl_job(std::vector<Table> tables);
OpenedJob open_testgen_job(std::vector<Table> tables);

}  // namespace assay::format_1
