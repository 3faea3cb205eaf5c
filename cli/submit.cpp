// `assay submit` validates the command after `--`, writes a batch script for it, and gives that to `sbatch`,
// the submission command of the cluster scheduler Slurm. In this file, a job is a job of Slurm.

#include <fmt/format.h>

#include <algorithm>

#include "campaign/campaign_status.h"
#include "campaign/submission.h"
#include "cli/campaign_commands.h"
#include "cli/commands.h"
#include "cli/session_runner.h"
#include "cli/suite_options.h"
#include "cluster/slurm_commands.h"
#include "cluster/slurm_script.h"
#include "kernel/support/match.h"
#include "kernel/support/shell.h"
#include "report/campaign_exports.h"
#include "report/files/output_file.h"

namespace assay::cli {
namespace {

namespace fs = std::filesystem;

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

/// The command after `--`.
struct SubmittedCommand {
  campaign::Submission submission;
  SessionOptions session;
};

/// Makes the job's arguments name the seed and the result file that the submission has fixed.
template <class Command>
SubmittedCommand prepare_start(cluster::SlurmJob& job, const Command& command, bool needs_seed) {
  StringList& arguments = job.start_arguments;
  campaign::Submission submission(spec_of(command), command.output, "assay " + shell_join(arguments),
                                  terminal_messages());
  const std::string& file = submission.result_file();
  [[maybe_unused]] const report::CampaignExports checked(submission.campaign(), command.session.exports,
                                                         {file});
  // The submission has already applied --force. At a restart, it could discard finished work.
  std::erase(arguments, "--force");
  if (needs_seed) arguments.insert(arguments.end(), {"--seed", std::to_string(submission.campaign().seed)});
  if (!command.output.file) arguments.insert(arguments.end(), {"--out", file});
  job.resume_arguments = make_resume_command(file, command.session);
  return {std::move(submission), command.session};
}

SubmittedCommand prepare_resumption(cluster::SlurmJob& job, const ResumeCommand& command) {
  campaign::Submission submission(command.file, command.extension, terminal_messages());
  [[maybe_unused]] const report::CampaignExports checked(
      submission.campaign(), with_suite_exports(command, submission.campaign()).exports, {command.file});
  job.resume_arguments = job.start_arguments;
  return {std::move(submission), command.session};
}

SubmittedCommand prepare_command(cluster::SlurmJob& job) {
  const auto reject_command = []() -> SubmittedCommand {
    reject("only check, verify, argue, tesl, testgen, run and resume can be submitted",
           "give one of them after `--`");
  };
  if (job.start_arguments.empty()) reject_command();
  return match(
      parse_arguments(job.start_arguments),
      [&](const CheckCommand& check) { return prepare_start(job, check, !check.check.input.seed); },
      [&](const VerifyCommand& verify) { return prepare_start(job, verify, false); },
      [&](const ArgueCommand& argue) { return prepare_start(job, argue, !argue.argue.seed); },
      [&](const TeslCommand& tesl) {
        if (!tesl.tesl.file || tesl.trace) reject("a submitted `tesl` needs a file, and cannot --monitor");
        return prepare_start(job, tesl, false);
      },
      [&](const TestgenCommand& testgen) {
        if (is_suite_file(testgen.output))
          reject("a submitted `testgen` needs a result file as --out",
                 "`assay test` reads that, and `assay status --json` prints its suite");
        return prepare_start(job, testgen, false);
      },
      [&](const RunCommand& run) {
        return run.dry_run ? reject_command() : prepare_start(job, run, !run.seed);
      },
      [&](const ResumeCommand& resume) { return prepare_resumption(job, resume); },
      [&](const auto&) { return reject_command(); });
}

std::string node_range(const campaign::OptionValue& nodes) {
  const auto number = [&](const std::string& text) {
    campaign::OptionValue part = nodes;
    part.text = text;
    return part.as_integer(1, 1'000'000);
  };
  const std::size_t dash = nodes.text.find('-', 1);
  const auto least = number(nodes.text.substr(0, dash));
  if (dash == std::string::npos) return std::to_string(least);
  const auto most = number(nodes.text.substr(dash + 1));
  if (most < least) reject(fmt::format("--nodes {} has its larger number first", nodes.text));
  return fmt::format("{}-{}", least, most);
}

/// Slurm's record of a job cannot tell a violation from a failure, so the result file decides.
ExitStatus await_campaign(const std::string& job_id, const std::string& file) {
  flush_output();
  cluster::wait_for_job(job_id);
  const campaign::Campaign ended = campaign::load_with_status(file, terminal_messages()).first;
  const ExitStatus status = exit_status_of(ended);
  if (status == ExitStatus::Interrupted)
    note("the job has ended, but the campaign has not answered everything");
  return status;
}

void reject_unless_fits_allocation(const SessionOptions& options, const std::string& time) {
  if (options.pause_at) reject("the batch script sets --pause-at itself");
  const Seconds usable = cluster::usable_time(time);
  if (make_run_options(options).interruptions.time_limit > usable) {
    reject("--time-limit counts from each start, so it would never be reached within --time",
           fmt::format("make it at most {:.0f}s, or --time longer", usable.count()));
  }
}

}  // namespace

ExitStatus run_submit_command(const SubmitCommand& command) {
  if (!command.time)
    reject("--time is needed", "such as --time 8:00:00; a campaign that takes longer is requeued");
  cluster::SlurmJob job{.nodes = command.nodes ? node_range(*command.nodes) : "1",
                        .time = *command.time,
                        .sbatch_options = as_directives(command.sbatch_options),
                        .folder = fs::current_path(),
                        .program = fs::read_symlink("/proc/self/exe"),
                        .start_arguments = command.command};
  if (!job.start_arguments.empty() && fs::path(job.start_arguments.front()).filename() == "assay")
    job.start_arguments.erase(job.start_arguments.begin());
  SubmittedCommand submitted = prepare_command(job);
  reject_unless_fits_allocation(submitted.session, job.time);
  job.result_file = submitted.submission.result_file();
  job.campaign = submitted.submission.campaign().id;
  const std::string script = cluster::make_slurm_script(job);
  if (command.dry_run) {
    print(script);
    return ExitStatus::Done;
  }

  if (command.test_only) {
    cluster::test_submission(script);
    return ExitStatus::Done;
  }
  const report::OutputFile output{job.result_file.string() + ".sbatch", report::outputs::batch_script,
                                  command.force || submitted.session.exports.force};
  try {
    output.require_writable(script);
  } catch (const InputError& error) {
    // The usual hint is replaced, because a --force after `--` could also discard a campaign.
    reject(error.diagnostics().front().message,
           fmt::format("`sbatch {}` submits it as it is, and `assay submit --force` replaces it",
                       shell_quote(output.name)));
  }
  std::string script_file;
  std::string id;
  submitted.submission.submit([&] {
    script_file = output.write(script, warn);
    id = cluster::submit_to_slurm(script_file);
  });
  print(fmt::format(
      "Submitted batch job {}.\n  to watch it:         assay status {}\n  to submit it again:  sbatch {}\n",
      id, shell_quote(job.result_file.string()), shell_quote(script_file)));
  return command.wait ? await_campaign(id, job.result_file.string()) : ExitStatus::Done;
}

}  // namespace assay::cli
