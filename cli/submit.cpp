#include <fmt/core.h>

#include <algorithm>

#include "cli/commands.h"
#include "cli/sitting.h"
#include "cluster/batch_script.h"
#include "kernel/base/match.h"
#include "kernel/base/shell.h"
#include "storage/file.h"

namespace assay::cli {
namespace {

namespace fs = std::filesystem;

/// A directive has one word, so "--account lab" and "-A lab" become "--account=lab" and "-Alab".
Words as_directives(const Words& words) {
  Words options;
  bool takes_value = false;
  for (const std::string& word : words) {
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

/// Judges the command now, and not after hours in the queue. Fixes what makes each start the same campaign.
void settle(cluster::BatchJob& job) {
  const auto begin = [&](const auto& command, const Option& typed_seed) {
    const Opened opened = open_campaign(blueprint_of(command), command.output);
    if (!typed_seed)
      job.arguments.insert(job.arguments.end(), {"--seed", std::to_string(opened.campaign.seed)});
    if (!command.output.file) job.arguments.insert(job.arguments.end(), {"--out", opened.file});
    job.result_file = opened.file;
    return command.sitting;
  };
  const auto refuse = []() -> SittingOptions {
    reject("only check, run and resume can be submitted", "give one of them after `--`");
  };
  if (job.arguments.empty()) refuse();
  const SittingOptions options = match(
      parse_arguments(job.arguments),
      [&](const CheckCommand& check) { return begin(check, check.check.subject.seed); },
      [&](const RunCommand& run) { return run.dry_run ? refuse() : begin(run, run.seed); },
      [&](const ResumeCommand& resume) {
        Campaign campaign = load_campaign(resume.file);
        extend(campaign, resume);
        job.result_file = resume.file;
        return resume.sitting;
      },
      [&](const auto&) { return refuse(); });

  if (options.pause_at) reject("the batch script sets --pause-at itself");
  if (Sitting(options).time_limit() > cluster::usable_time(job.time)) {
    reject("--time-limit counts from each start, so it would never be reached within --time",
           fmt::format("make it at most {:.0f}s, or --time longer", cluster::usable_time(job.time).count()));
  }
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
      .arguments = command.command};
  settle(job);
  const std::string script = cluster::batch_script(job);
  if (command.dry_run) {
    print(script);
    return Exit::Done;
  }

  const storage::Store writable(job.result_file);
  const fs::path script_file = job.result_file.string() + ".sbatch";
  storage::File draft = storage::File::draft_of(script_file);
  draft.append(Bytes(script.begin(), script.end()));
  draft.replace();
  print(fmt::format("Submitted batch job {}, from {}.\nOnce it runs: assay status {}\n",
                    cluster::submit(script_file), script_file.string(),
                    shell_word(job.result_file.string())));
  return Exit::Done;
}

}  // namespace assay::cli
