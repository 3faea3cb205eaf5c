#include <algorithm>

#include "cli/check_options.h"
#include "cli/commands.h"
#include "cli/leaf_options.h"
#include "cli/sitting.h"
#include "cli/suite_file.h"
#include "kernel/base/shell.h"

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

/// Where the command that began the campaign was to write its suite.
ExportOptions first_exports_of(const Campaign& campaign, const std::string& result_file) try {
  const Words words = words_of_shell_command(campaign.command);
  const Command command = parse_arguments({words.begin() + 1, words.end()});
  const auto* testgen = std::get_if<TestgenCommand>(&command);
  if (testgen == nullptr) return {};
  ExportOptions exports{.csv = testgen->sitting.exports.csv};
  if (names_suite(testgen->output)) export_suite_to(*testgen->output.file, exports);
  // A result file that named itself was made in the folder where that command ran.
  const bool is_unnamed = !testgen->output.file || names_suite(testgen->output);
  for (std::optional<std::string>* name : {&exports.csv, &exports.suite}) {
    if (*name && is_unnamed) *name = std::filesystem::path(result_file).parent_path() / **name;
    // The suite of a finished campaign may have been added to since.
    if (*name && campaign.state == coordinator::State::Complete && campaign.outdated().empty() &&
        std::filesystem::exists(**name))
      name->reset();
  }
  return exports;
} catch (const InputError&) {
  return {};  // It is the command of another release.
}

}  // namespace

SittingOptions options_for_resuming(const Campaign& campaign, const ResumeCommand& command) {
  SittingOptions options = command.sitting;
  ExportOptions& exports = options.exports;
  if (!std::ranges::any_of(campaign.jobs, as<jobs::TestgenJob>)) {
    if (command.suite)
      reject("--out is for the suite of testgen", "a campaign goes on in its own result file");
  } else if (command.suite) {
    export_suite_to(*command.suite, exports);
  } else if (!exports.csv) {
    const ExportOptions first = first_exports_of(campaign, command.file);
    exports.csv = first.csv;
    exports.suite = first.suite;
  }
  return options;
}

void extend(Campaign& campaign, const ResumeCommand& command) {
  const bool has_budget = command.budget.memory || command.budget.depth;
  if (command.job && !command.precision.is_given() && !has_budget)
    reject("--job says which job to extend, so it needs --epsilon, --runs, --memory or --depth");
  const coordinator::NamedJob* only = command.job ? &find_job(campaign, command.job) : nullptr;
  const auto has = [&](auto is_of_kind) {
    return only != nullptr ? is_of_kind(*only) != nullptr : std::ranges::any_of(campaign.jobs, is_of_kind);
  };
  if (!has(as<jobs::LeafJob>) && (command.budget.depth || (has_budget && !has(as<jobs::TeslJob>))))
    reject("--memory and --depth are for verify and argue, and --memory for tesl too");
  if ((command.precision.epsilon || command.precision.relative) && !has(as<jobs::CheckJob>))
    reject("--epsilon and --relative extend only a check");
  if (command.precision.runs && !has(as<jobs::CheckJob>) && !has(as<jobs::ArgueJob>))
    reject("--runs is for check and argue");
  upgrade(campaign);
  bool had_fixed_plan = false;
  for (std::uint32_t i = 0; i < campaign.jobs.size(); ++i) {
    if (only != nullptr && only != &campaign.jobs[i]) continue;
    if (auto* leaves = as<jobs::LeafJob>(campaign.jobs[i])) {
      campaign.close_ledgers(i);
      leaves->reopen(read_allowance(command.budget, command.precision.runs));
      continue;
    }
    if (auto* tesl = as<jobs::TeslJob>(campaign.jobs[i])) {
      tesl->reopen(read_allowance(command.budget).memory);
      continue;
    }
    if (!command.precision.is_given() || as<jobs::CheckJob>(campaign.jobs[i]) == nullptr) continue;
    jobs::CheckJob& job = *as<jobs::CheckJob>(campaign.jobs[i]);
    const stats::Precision wanted = tightened(job, command.precision);
    if (wanted == job.precision()) continue;
    job.extend(wanted);
    // Results that wait behind a gap were cut for the old plan.
    std::erase_if(campaign.ledgers, [&](const auto& entry) { return entry.first.job == i; });
    had_fixed_plan = had_fixed_plan || std::ranges::any_of(job.inquiries(), [](const jobs::Inquiry& inquiry) {
                       return inquiry.plan.fixed_runs.has_value();
                     });
  }
  if (had_fixed_plan)
    note("past its planned runs, a sound interval narrows little before there are about five times as many");
}

Exit resume(const ResumeCommand& command, proto::Transport& crew) {
  const Stopwatch since_start;
  storage::Store store(command.file);
  Opened opened = open_result_file(command.file);
  const Sitting sitting(options_for_resuming(opened.campaign, command), since_start);
  extend(opened.campaign, command);
  set_damaged_file_aside(opened);
  return sitting.hold(opened.campaign, command.file, &store, crew);
}

}  // namespace assay::cli
