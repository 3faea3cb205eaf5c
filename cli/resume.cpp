#include <algorithm>

#include "cli/campaign_session.h"
#include "cli/check_options.h"
#include "cli/commands.h"
#include "cli/leaf_options.h"
#include "cli/suite_file.h"
#include "kernel/requirements/testgen/testgen_job.h"
#include "kernel/smc/check_job.h"
#include "kernel/support/shell.h"
#include "kernel/tesl/tesl_job.h"
#include "kernel/verify/jobs/argue_job.h"
#include "kernel/verify/jobs/leaf_job.h"

namespace assay::cli {
namespace {

template <class Kind>
Kind* job_as(const coordinator::NamedJob& named) {
  return dynamic_cast<Kind*>(named.job.get());
}

/// A relative goal stays, with whatever the options leave unsaid of it. Only once it is met does a new
/// number of runs stop being a budget, and ask for that many.
stats::Precision tightened_precision(const smc::CheckJob& job, PrecisionOptions options) {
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

/// Where the command that began the campaign was to write its suite.
ExportOptions original_exports(const Campaign& campaign, const std::string& result_file) try {
  const StringList words = shell_split(campaign.command);
  const CliCommand command = parse_arguments({words.begin() + 1, words.end()});
  const auto* testgen = std::get_if<TestgenCommand>(&command);
  if (testgen == nullptr) return {};
  ExportOptions exports{.csv = testgen->session.exports.csv};
  if (is_suite_file(testgen->output)) export_suite_to(*testgen->output.file, exports);
  // A result file that named itself was made in the folder where that command ran.
  const bool is_unnamed = !testgen->output.file || is_suite_file(testgen->output);
  for (std::optional<std::string>* name : {&exports.csv, &exports.suite}) {
    if (*name && is_unnamed) *name = std::filesystem::path(result_file).parent_path() / **name;
    // The suite of a finished campaign may have been added to since.
    if (*name && campaign.state == coordinator::CampaignState::Complete &&
        campaign.outdated_reasons().empty() && std::filesystem::exists(**name))
      name->reset();
  }
  return exports;
} catch (const InputError&) {
  return {};  // It is the command of another release.
}

}  // namespace

SessionOptions options_for_resuming(const Campaign& campaign, const ResumeCommand& command) {
  SessionOptions options = command.session;
  ExportOptions& exports = options.exports;
  if (!std::ranges::any_of(campaign.jobs, job_as<testgen::TestgenJob>)) {
    if (command.suite)
      reject("--out is for the suite of testgen", "a campaign goes on in its own result file");
  } else if (command.suite) {
    export_suite_to(*command.suite, exports);
  } else if (!exports.csv) {
    const ExportOptions first = original_exports(campaign, command.file);
    exports.csv = first.csv;
    exports.suite = first.suite;
  }
  return options;
}

void extend_campaign(Campaign& campaign, const ResumeCommand& command) {
  const bool has_budget = command.budget.memory || command.budget.depth;
  if (command.job && !command.precision.is_given() && !has_budget)
    reject("--job says which job to extend, so it needs --epsilon, --runs, --memory or --depth");
  const coordinator::NamedJob* only = command.job ? &find_job(campaign, command.job) : nullptr;
  const auto has = [&](auto is_of_kind) {
    return only != nullptr ? is_of_kind(*only) != nullptr : std::ranges::any_of(campaign.jobs, is_of_kind);
  };
  if (!has(job_as<verify::LeafJob>) && (command.budget.depth || (has_budget && !has(job_as<tesl::TeslJob>))))
    reject("--memory and --depth are for verify and argue, and --memory for tesl too");
  if ((command.precision.epsilon || command.precision.relative) && !has(job_as<smc::CheckJob>))
    reject("--epsilon and --relative extend only a check");
  if (command.precision.runs && !has(job_as<smc::CheckJob>) && !has(job_as<verify::ArgueJob>))
    reject("--runs is for check and argue");
  upgrade_campaign(campaign);
  bool had_fixed_plan = false;
  for (std::uint32_t i = 0; i < campaign.jobs.size(); ++i) {
    if (only != nullptr && only != &campaign.jobs[i]) continue;
    if (auto* leaves = job_as<verify::LeafJob>(campaign.jobs[i])) {
      campaign.flush_unit_trackers(i);
      leaves->reopen(read_resource_limits(command.budget, command.precision.runs));
      continue;
    }
    if (auto* tesl = job_as<tesl::TeslJob>(campaign.jobs[i])) {
      tesl->reopen(read_resource_limits(command.budget).memory);
      continue;
    }
    if (!command.precision.is_given() || job_as<smc::CheckJob>(campaign.jobs[i]) == nullptr) continue;
    smc::CheckJob& job = *job_as<smc::CheckJob>(campaign.jobs[i]);
    const stats::Precision wanted = tightened_precision(job, command.precision);
    if (wanted == job.precision()) continue;
    job.extend(wanted);
    // Results that wait behind a gap were cut for the old plan.
    std::erase_if(campaign.unit_trackers, [&](const auto& entry) { return entry.first.job == i; });
    had_fixed_plan =
        had_fixed_plan || std::ranges::any_of(job.query_states(), [](const smc::QueryState& query_state) {
          return query_state.plan.fixed_runs.has_value();
        });
  }
  if (had_fixed_plan)
    note("past its planned runs, a sound interval narrows little before there are about five times as many");
}

ExitStatus run_resume_command(const ResumeCommand& command, proto::Transport& workers) {
  const Stopwatch since_start;
  storage::CampaignStore store(command.file);
  OpenedCampaign opened = open_result_file(command.file);
  const CampaignSession session(options_for_resuming(opened.campaign, command), since_start);
  extend_campaign(opened.campaign, command);
  back_up_damaged_file(opened);
  return session.run_and_report(opened.campaign, command.file, &store, workers);
}

}  // namespace assay::cli
