// Makes a runner or restores a job from the name of its kind, as kernel/job.h declares. With this list in one
// place, the code that distributes work needs to know no kind of job.

#include <fmt/format.h>

#include "kernel/requirements/testgen/testgen_job.h"
#include "kernel/smc/check_job.h"
#include "kernel/smc/check_runner.h"
#include "kernel/smc/check_wire.h"
#include "kernel/tesl/tesl_job.h"
#include "kernel/verify/jobs/argue_job.h"
#include "kernel/verify/jobs/verify_job.h"

namespace assay {
namespace {

[[noreturn]] void reject_unknown_kind(const std::string& kind) {
  reject(fmt::format("this version of assay has no job of the kind '{}'", kind), "use a newer one");
}

}  // namespace

std::unique_ptr<JobRunner> make_job_runner(const std::string& kind, ByteView description) {
  if (kind == smc::check_kind) return smc::make_check_runner(smc::decode_check_request(description));
  if (kind == verify::verify_kind) return verify::VerifyJob::make_runner(description);
  if (kind == verify::argue_kind) return verify::ArgueJob::make_runner(description);
  if (kind == tesl::tesl_kind) return tesl::TeslJob::make_runner(description);
  if (kind == testgen::testgen_kind) return testgen::TestgenJob::make_runner(description);
  reject_unknown_kind(kind);
}

std::unique_ptr<Job> restore_job(const std::string& kind, std::vector<Table> tables) {
  if (kind == smc::check_kind) return smc::CheckJob::restore(std::move(tables));
  if (kind == testgen::testgen_kind) return testgen::TestgenJob::restore(std::move(tables));
  const auto state = [&] { return ByteView(cells_of<std::uint8_t>(tables, "resume/job", "state")); };
  if (kind == verify::verify_kind)
    return std::make_unique<verify::VerifyJob>(verify::decode_leaf_job_state(state()));
  if (kind == verify::argue_kind)
    return std::make_unique<verify::ArgueJob>(verify::decode_leaf_job_state(state()));
  if (kind == tesl::tesl_kind) return tesl::TeslJob::restore(tesl::decode_tesl_job(state()));
  reject_unknown_kind(kind);
}

}  // namespace assay
