#include <fmt/core.h>

#include "kernel/jobs/check_job.h"
#include "kernel/jobs/check_runner.h"
#include "kernel/jobs/check_wire.h"

namespace assay::jobs {
namespace {

[[noreturn]] void reject_kind(const std::string& kind) {
  reject(fmt::format("this version of assay has no job of the kind '{}'", kind), "use a newer one");
}

}  // namespace

std::unique_ptr<Runner> make_runner(const std::string& kind, ByteView description) {
  if (kind == check_kind) return make_check_runner(decode_request(description));
  reject_kind(kind);
}

std::unique_ptr<Job> restore_job(const std::string& kind, std::vector<Table> tables) {
  if (kind == check_kind) return CheckJob::restore(std::move(tables));
  reject_kind(kind);
}

}  // namespace assay::jobs
