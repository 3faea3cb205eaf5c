#include "cli/check_options.h"
#include "cli/commands.h"
#include "cli/sitting.h"

namespace assay::cli {
namespace {

/// A relative goal stays, with whatever the options leave unsaid of it. Only once it is met does a new
/// number of runs stop being a budget, and ask for that many.
stats::Precision tightened(const jobs::CheckJob& job, PrecisionOptions options) {
  const stats::Precision& current = job.precision();
  const bool is_only_runs = !options.epsilon && !options.relative;
  if (!current.relative ||
      (is_only_runs && job.is_answered() && read_precision(options).runs != current.runs))
    return read_precision(options);
  options.relative = true;
  stats::Precision wanted = read_precision(options);
  if (!options.epsilon) wanted.half_width = current.half_width;
  if (!options.runs) wanted.runs = current.runs;
  return wanted;
}

}  // namespace

void extend(Campaign& campaign, const ResumeCommand& command) {
  if (command.job && !command.precision.is_given())
    reject("--job says which job to extend, so it needs --epsilon or --runs");
  if (!command.precision.is_given()) return;
  const coordinator::NamedJob* only = command.job ? &find_job(campaign, command.job) : nullptr;
  bool had_fixed_plan = false;
  for (std::uint32_t i = 0; i < campaign.jobs.size(); ++i) {
    if (only != nullptr && only != &campaign.jobs[i]) continue;
    jobs::CheckJob& job = as_check(campaign.jobs[i]);
    const stats::Precision wanted = tightened(job, command.precision);
    if (wanted == job.precision()) continue;
    job.extend(wanted);
    // Results that wait behind a gap were cut for the old plan.
    std::erase_if(campaign.ledgers, [&](const auto& entry) { return entry.first.job == i; });
    had_fixed_plan = had_fixed_plan || job.inquiries().front().plan.fixed_runs;
  }
  if (had_fixed_plan)
    note("past its planned runs, a sound interval narrows little before there are about five times as many");
}

Exit resume(const ResumeCommand& command, proto::Transport& crew) {
  const Sitting sitting(command.sitting);
  storage::Store store(command.file);
  Campaign campaign = load_campaign(command.file);
  extend(campaign, command);
  return sitting.hold(campaign, command.file, &store, crew);
}

}  // namespace assay::cli
