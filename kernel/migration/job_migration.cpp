#include "kernel/migration/job_migration.h"

#include "kernel/migration/format_1.h"
#include "kernel/requirements/testgen/testgen_job.h"
#include "kernel/smc/check_job.h"
#include "kernel/tesl/tesl_job.h"
#include "kernel/verify/jobs/argue_job.h"
#include "kernel/verify/jobs/verify_job.h"

namespace assay {

OpenedJob open_stored_job(const std::string& kind, std::vector<Table> tables, std::uint64_t format) {
  if (format <= 1) {
    if (kind == smc::check_kind) return format_1::open_check_job(std::move(tables));
    if (kind == verify::verify_kind || kind == verify::argue_kind)
      return format_1::open_leaf_job(kind, std::move(tables));
    if (kind == tesl::tesl_kind) return format_1::open_tesl_job(std::move(tables));
    if (kind == testgen::testgen_kind) return format_1::open_testgen_job(std::move(tables));
  }
  return {restore_job(kind, std::move(tables))};
}

}  // namespace assay
