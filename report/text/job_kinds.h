#pragma once

#include "coordinator/campaign.h"
#include "kernel/requirements/testgen/testgen_job.h"
#include "kernel/smc/check_job.h"
#include "kernel/support/match.h"
#include "kernel/tesl/tesl_job.h"
#include "kernel/verify/jobs/argue_job.h"
#include "kernel/verify/jobs/verify_job.h"

/// The coordinator treats all jobs alike, but each kind has its own things to say to the user.
namespace assay::report {

/// Null if it is of another kind.
template <class Kind>
Kind* job_as(const coordinator::NamedJob& named) {
  return dynamic_cast<Kind*>(named.job.get());
}

/// Calls the case that takes the job's own type.
template <class... Cases>
auto visit_job(const coordinator::NamedJob& named, const Cases&... cases) {
  std::variant<const smc::CheckJob*, const verify::VerifyJob*, const verify::ArgueJob*, const tesl::TeslJob*,
               const testgen::TestgenJob*>
      job = job_as<smc::CheckJob>(named);
  if (const auto* verify = job_as<verify::VerifyJob>(named)) job = verify;
  if (const auto* argue = job_as<verify::ArgueJob>(named)) job = argue;
  if (const auto* tesl = job_as<tesl::TeslJob>(named)) job = tesl;
  if (const auto* testgen = job_as<testgen::TestgenJob>(named)) job = testgen;
  return std::visit([&](const auto* known) { return Overloads<Cases...>{cases...}(*known); }, job);
}

std::vector<const Source*> sources_of(const frontends::Input& input);
std::vector<std::string> files_of(const frontends::Input& input);
/// The files that it is made of. The first stands for it.
std::vector<const Source*> sources_of(const coordinator::NamedJob& named);
std::vector<std::string> files_of(const coordinator::NamedJob& named);

/// The command that replays its runs.
std::string simulate_command(const coordinator::NamedJob& named, const std::string& result_file);
/// "complete", "interrupted" or "error".
std::string_view status_of(const coordinator::NamedJob& named);

std::size_t result_count(const coordinator::NamedJob& named);
/// What its progress is counted in: "run", "leaf", "instant" or "unit".
std::string_view progress_unit(const coordinator::Campaign& campaign);

}  // namespace assay::report
