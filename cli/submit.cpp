#include <fmt/format.h>

#include <algorithm>

#include "cli/commands.h"
#include "cli/exports.h"
#include "cli/output_file.h"
#include "cli/sitting.h"
#include "cli/suite_file.h"
#include "cluster/batch_script.h"
#include "coordinator/campaign_snapshot.h"
#include "kernel/base/match.h"
#include "kernel/base/shell.h"

namespace assay::cli {
namespace {

namespace fs = std::filesystem;

/// A directive has one word, so "--account lab" and "-A lab" become "--account=lab" and "-Alab".
Words as_directives(const Words& words) {
  Words options;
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

Words resuming(const std::string& file, const SittingOptions& options) {
  Words words{"resume", file.starts_with('-') ? "./" + file : file};
  for (const Option& option : {options.threads, options.time_limit}) {
    if (option) words.insert(words.end(), {option->option, option->text});
  }
  std::ranges::copy(resume_arguments(options.exports), std::back_inserter(words));
  if (options.json) words.emplace_back("--json");
  return words;
}

struct Settled {
  std::optional<Opened> fresh;  ///< The campaign, if its result file may not hold it yet as it is wanted now.
  bool force = false;
};

/// Judges the command now, and not after hours in the queue, and makes each start the same campaign.
Settled settle(cluster::BatchJob& job, const std::string& command_line) {
  std::optional<Opened> fresh;
  const auto begin = [&](const auto& command, bool needs_seed) {
    const Blueprint blueprint = blueprint_of(command);
    Opened opened = open_campaign(blueprint, command.output);
    if (!command.output.file && storage::exists(opened.file))
      opened = open_campaign(blueprint, {opened.file, command.output.force});
    [[maybe_unused]] const Exports checked(opened.campaign, command.sitting.exports, {opened.file});
    std::erase(job.begin, "--force");  // It is obeyed now. At a restart it could destroy a night's work.
    if (needs_seed) job.begin.insert(job.begin.end(), {"--seed", std::to_string(opened.campaign.seed)});
    if (!command.output.file) job.begin.insert(job.begin.end(), {"--out", opened.file});
    job.resume = resuming(opened.file, command.sitting);
    job.result_file = opened.file;
    job.campaign = opened.campaign.id;
    opened.campaign.command = command_line;
    const bool has_leaves = std::ranges::any_of(opened.campaign.jobs, as<jobs::LeafJob>);
    if (!opened.is_resumed || has_leaves) fresh = std::move(opened);
    return command.sitting;
  };
  const auto refuse = []() -> SittingOptions {
    reject("only check, verify, argue, tesl, testgen, run and resume can be submitted",
           "give one of them after `--`");
  };
  if (job.begin.empty()) refuse();
  const SittingOptions options = match(
      parse_arguments(job.begin),
      [&](const CheckCommand& check) { return begin(check, !check.check.subject.seed); },
      [&](const VerifyCommand& verify) { return begin(verify, false); },
      [&](const ArgueCommand& argue) { return begin(argue, !argue.argue.seed); },
      [&](const TeslCommand& tesl) {
        if (!tesl.tesl.file || tesl.trace) reject("a submitted `tesl` needs a file, and cannot --monitor");
        return begin(tesl, false);
      },
      [&](const TestgenCommand& testgen) {
        if (names_suite(testgen.output))
          reject("a submitted `testgen` needs a result file as --out",
                 "`assay test` reads that, and `assay status --json` prints its suite");
        return begin(testgen, false);
      },
      [&](const RunCommand& run) { return run.dry_run ? refuse() : begin(run, !run.seed); },
      [&](const ResumeCommand& resume) {
        Campaign campaign = load_campaign(resume.file);
        [[maybe_unused]] const Exports checked(campaign, options_for_resuming(campaign, resume).exports,
                                               {resume.file});
        extend(campaign, resume);
        job.resume = job.begin;
        job.result_file = resume.file;
        job.campaign = campaign.id;
        return resume.sitting;
      },
      [&](const auto&) { return refuse(); });

  if (options.pause_at) reject("the batch script sets --pause-at itself");
  const Seconds usable = cluster::usable_time(job.time);
  if (Sitting(options).time_limit() > usable) {
    reject("--time-limit counts from each start, so it would never be reached within --time",
           fmt::format("make it at most {:.0f}s, or --time longer", usable.count()));
  }
  return {std::move(fresh), options.exports.force};
}

}  // namespace

Exit submit(const SubmitCommand& command) {
  if (!command.time)
    reject("--time is needed", "such as --time 8:00:00; a campaign that takes longer is requeued");
  cluster::BatchJob job{
      .nodes = command.nodes ? static_cast<unsigned>(command.nodes->whole(1, 1'000'000)) : 1,
      .time = *command.time,
      .sbatch_options = as_directives(command.sbatch_options),
      .folder = fs::current_path(),
      .program = fs::read_symlink("/proc/self/exe"),
      .begin = command.command};
  if (!job.begin.empty() && fs::path(job.begin.front()).filename() == "assay")
    job.begin.erase(job.begin.begin());
  auto [fresh, is_forced] = settle(job, "assay " + shell_command(job.begin));
  const std::string script = cluster::batch_script(job);
  if (command.dry_run) {
    print(script);
    return Exit::Done;
  }

  const OutputFile output{job.result_file.string() + ".sbatch", outputs::batch_script,
                          command.force || is_forced};
  try {
    output.require_writable(script);
  } catch (const InputError& error) {
    // A --force after `--` could also discard a campaign.
    reject(error.diagnostics().front().message,
           fmt::format("`sbatch {}` submits it as it is, and `assay submit --force` replaces it",
                       shell_word(output.name)));
  }
  storage::Store store(job.result_file);
  const std::string script_file = output.write(script);
  const std::string id = cluster::submit(script_file);
  if (fresh) {
    set_damaged_file_aside(*fresh);
    fresh->campaign.state = coordinator::State::Paused;
    if (fresh->campaign.revision == 0) store.forget();
    store.close(coordinator::take_snapshot(fresh->campaign));
  }
  print(fmt::format(
      "Submitted batch job {}.\n  to watch it:         assay status {}\n  to submit it again:  sbatch {}\n",
      id, shell_word(job.result_file.string()), shell_word(script_file)));
  return Exit::Done;
}

}  // namespace assay::cli
