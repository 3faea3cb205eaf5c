#include <fmt/format.h>

#include "kernel/jobs/argue_job.h"
#include "kernel/jobs/check_job.h"
#include "kernel/jobs/check_runner.h"
#include "kernel/jobs/check_wire.h"
#include "kernel/jobs/tesl_job.h"
#include "kernel/jobs/testgen_job.h"
#include "kernel/jobs/verify_job.h"

namespace assay::jobs {
namespace {

[[noreturn]] void reject_kind(const std::string& kind) {
  reject(fmt::format("this version of assay has no job of the kind '{}'", kind), "use a newer one");
}

}  // namespace

std::unique_ptr<Runner> make_runner(const std::string& kind, ByteView description) {
  if (kind == check_kind) return make_check_runner(decode_request(description));
  if (kind == verify_kind) return VerifyJob::make_runner(description);
  if (kind == argue_kind) return ArgueJob::make_runner(description);
  if (kind == tesl_kind) return TeslJob::make_runner(description);
  if (kind == testgen_kind) return TestgenJob::make_runner(description);
  reject_kind(kind);
}

std::unique_ptr<Job> restore_job(const std::string& kind, std::vector<Table> tables) {
  if (kind == check_kind) return CheckJob::restore(std::move(tables));
  if (kind == testgen_kind) return TestgenJob::restore(std::move(tables));
  const auto state = [&] { return decode_leaf_state(cells_of<std::uint8_t>(tables, "resume/job", "state")); };
  if (kind == verify_kind) return std::make_unique<VerifyJob>(state());
  if (kind == argue_kind) return std::make_unique<ArgueJob>(state());
  if (kind == tesl_kind) return TeslJob::restore(std::move(tables));
  reject_kind(kind);
}

}  // namespace assay::jobs
