#include <fmt/format.h>

#include <algorithm>

#include "cli/campaign_commands.h"
#include "cli/commands.h"
#include "cli/session_runner.h"
#include "cli/suite_options.h"
#include "cluster/slurm_script.h"
#include "coordinator/campaign_snapshot.h"
#include "kernel/support/match.h"
#include "kernel/support/shell.h"
#include "report/campaign_exports.h"
#include "report/files/output_file.h"

namespace assay::cli {
namespace {

namespace fs = std::filesystem;
using campaign::OpenedCampaign;

/// An #SBATCH directive is one word, so "--account lab" and "-A lab" become "--account=lab" and "-Alab".
StringList as_directives(const StringList& words) {
  StringList options;
  bool takes_value = false;
  for (const std::string& word : words) {
    if (word.starts_with("--array") || word.starts_with("-a"))
      reject("the tasks of a job array would all write one result file",
             "a sweep or a campaign file does the job of an array");
    if (word.starts_with('-')) {
      options.push_back(word);
    } else if (takes_value) {
      options.back() += (options.back().starts_with("--") ? "=" : "") + word;
    } else {
      reject(fmt::format("'{}' is not an option of sbatch", word), "put `--` before the command to submit");
    }
    takes_value = word.starts_with("--") ? word.find('=') == std::string::npos
                                         : word.starts_with('-') && word.size() == 2;
  }
  return options;
}

StringList make_resume_command(const std::string& file, const SessionOptions& options) {
  StringList words{"resume", file.starts_with('-') ? "./" + file : file};
  for (const OptionalValue& option : {options.threads, options.time_limit}) {
    if (option) words.insert(words.end(), {option->option, option->text});
  }
  std::ranges::copy(report::resume_arguments(options.exports), std::back_inserter(words));
  if (options.json) words.emplace_back("--json");
  return words;
}

struct PreparedSubmission {
  std::optional<OpenedCampaign>
      fresh;  ///< The campaign, if the result file may not hold this version of it yet.
  bool force = false;
};

/// Validates the command now, so that it does not fail after hours in the queue. It also fixes the seed and
/// the result file, so that every restart runs the same campaign.
PreparedSubmission prepare_submission(cluster::SlurmJob& job, const std::string& command_line) {
  std::optional<OpenedCampaign> fresh;
  const auto begin = [&](const auto& command, bool needs_seed) {
    const campaign::CampaignSpec spec = spec_of(command);
    OpenedCampaign opened = open_campaign(spec, command.output, terminal_messages());
    if (!command.output.file && storage::exists(opened.file))
      opened = open_campaign(spec, {opened.file, command.output.force}, terminal_messages());
    [[maybe_unused]] const report::CampaignExports checked(opened.campaign, command.session.exports,
                                                           {opened.file});
    std::erase(job.start_arguments,
               "--force");  // It has been applied above. At a restart it could discard finished work.
    if (needs_seed)
      job.start_arguments.insert(job.start_arguments.end(), {"--seed", std::to_string(opened.campaign.seed)});
    if (!command.output.file) job.start_arguments.insert(job.start_arguments.end(), {"--out", opened.file});
    job.resume_arguments = make_resume_command(opened.file, command.session);
    job.result_file = opened.file;
    job.campaign = opened.campaign.id;
    opened.campaign.command = command_line;
    const bool may_have_changed = std::ranges::any_of(
        opened.campaign.jobs,
        [](const coordinator::NamedJob& named) { return named.job->traits().is_incremental; });
    if (!opened.is_resumed || may_have_changed) fresh = std::move(opened);
    return command.session;
  };
  const auto reject_command = []() -> SessionOptions {
    reject("only check, verify, argue, tesl, testgen, run and resume can be submitted",
           "give one of them after `--`");
  };
  if (job.start_arguments.empty()) reject_command();
  const SessionOptions options = match(
      parse_arguments(job.start_arguments),
      [&](const CheckCommand& check) { return begin(check, !check.check.input.seed); },
      [&](const VerifyCommand& verify) { return begin(verify, false); },
      [&](const ArgueCommand& argue) { return begin(argue, !argue.argue.seed); },
      [&](const TeslCommand& tesl) {
        if (!tesl.tesl.file || tesl.trace) reject("a submitted `tesl` needs a file, and cannot --monitor");
        return begin(tesl, false);
      },
      [&](const TestgenCommand& testgen) {
        if (is_suite_file(testgen.output))
          reject("a submitted `testgen` needs a result file as --out",
                 "`assay test` reads that, and `assay status --json` prints its suite");
        return begin(testgen, false);
      },
      [&](const RunCommand& run) { return run.dry_run ? reject_command() : begin(run, !run.seed); },
      [&](const ResumeCommand& resume) {
        campaign::Campaign stored = campaign::load_campaign(resume.file, terminal_messages());
        extend_campaign(stored, resume.extension, terminal_messages());
        [[maybe_unused]] const report::CampaignExports checked(
            stored, with_suite_exports(resume, stored).exports, {resume.file});
        job.resume_arguments = job.start_arguments;
        job.result_file = resume.file;
        job.campaign = stored.id;
        return resume.session;
      },
      [&](const auto&) { return reject_command(); });

  if (options.pause_at) reject("the batch script sets --pause-at itself");
  const Seconds usable = cluster::usable_time(job.time);
  if (make_run_options(options).interruptions.time_limit > usable) {
    reject("--time-limit counts from each start, so it would never be reached within --time",
           fmt::format("make it at most {:.0f}s, or --time longer", usable.count()));
  }
  return {std::move(fresh), options.exports.force};
}

}  // namespace

ExitStatus run_submit_command(const SubmitCommand& command) {
  if (!command.time)
    reject("--time is needed", "such as --time 8:00:00; a campaign that takes longer is requeued");
  cluster::SlurmJob job{
      .nodes = command.nodes ? static_cast<unsigned>(command.nodes->as_integer(1, 1'000'000)) : 1,
      .time = *command.time,
      .sbatch_options = as_directives(command.sbatch_options),
      .folder = fs::current_path(),
      .program = fs::read_symlink("/proc/self/exe"),
      .start_arguments = command.command};
  if (!job.start_arguments.empty() && fs::path(job.start_arguments.front()).filename() == "assay")
    job.start_arguments.erase(job.start_arguments.begin());
  auto [fresh, is_forced] = prepare_submission(job, "assay " + shell_join(job.start_arguments));
  const std::string script = cluster::make_slurm_script(job);
  if (command.dry_run) {
    print(script);
    return ExitStatus::Done;
  }

  const report::OutputFile output{job.result_file.string() + ".sbatch", report::outputs::batch_script,
                                  command.force || is_forced};
  try {
    output.require_writable(script);
  } catch (const InputError& error) {
    // The usual hint is replaced, because a --force after `--` could also discard a campaign.
    reject(error.diagnostics().front().message,
           fmt::format("`sbatch {}` submits it as it is, and `assay submit --force` replaces it",
                       shell_quote(output.name)));
  }
  storage::CampaignStore store(job.result_file);
  const std::string script_file = output.write(script, warn);
  const std::string id = cluster::submit_to_slurm(script_file);
  if (fresh) {
    prepare_store(store, *fresh, terminal_messages());
    fresh->campaign.state = coordinator::CampaignState::Paused;
    store.close(coordinator::take_snapshot(fresh->campaign));
  }
  print(fmt::format(
      "Submitted batch job {}.\n  to watch it:         assay status {}\n  to submit it again:  sbatch {}\n",
      id, shell_quote(job.result_file.string()), shell_quote(script_file)));
  return ExitStatus::Done;
}

}  // namespace assay::cli
