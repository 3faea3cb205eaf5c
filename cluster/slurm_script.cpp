#include "cluster/slurm_script.h"

#include <fmt/format.h>

#include <algorithm>
#include <regex>

#include "cluster/slurm_commands.h"
#include "kernel/support/diagnostic.h"
#include "kernel/support/environment.h"
#include "kernel/support/shell.h"

namespace assay::cluster {
namespace {

/// A format string for fmt, so the shell's own braces are doubled. The script launches assay again and again,
/// until the campaign has ended, has paused for the next allocation, or has made no progress in 8 tries.
constexpr const char* script_text = R"sh(#!/bin/bash
# Written by `assay submit`. Each start goes on from the result file, so it is safe to submit again.
{directives}
cd {folder} || exit 4
assay={program}
result={result}
campaign={campaign}
# Until the result file holds this campaign. From then on, your other files are not read.
begin=({begin})
resume=({resume})

# One rank a node, on all the cores that the job has there.
unset SLURM_CPUS_PER_TASK SRUN_CPUS_PER_TASK SLURM_TRES_PER_TASK
launch=(srun --mpi="${{SLURM_MPI_TYPE:-pmix}}" --kill-on-bad-exit=1 --cpu-bind=none)
# After --export=NONE, the ranks would not even get the variables of this shell.
export SLURM_EXPORT_ENV=ALL
"$assay" --version >/dev/null || exit 4

# Slurm's signal is missed if it comes between two tries, so assay is also told when to pause.
deadline=()
end=$(SLURM_TIME_FORMAT=%s squeue --noheader --jobs="$SLURM_JOB_ID" --format=%e)
[[ $end =~ ^[0-9]+$ ]] && deadline=(--pause-at $((end - {warning})))

# The launcher's exit status cannot be trusted; the result file says how a try ended.
look() {{
  read -r state _ status revision held < <("$assay" status --brief -- "$result" 2>/dev/null)
  progress=$("$assay" status --kept -- "$result" 2>/dev/null)
  progress=${{progress:-0}}
}}

# Where Slurm refuses to requeue this job, a copy of it follows.
continue_later() {{
  scontrol requeue "$SLURM_JOB_ID"
  (($? == 1)) || exit 0
  sbatch --dependency=afterany:"$SLURM_JOB_ID" "$0" && exit 3
  exit 4
}}

look
progress_at_start=$progress
fruitless=0
while ((fruitless < 8)); do
  progress_before=$progress revision_before=$revision
  if [[ $held == "$campaign" ]]; then arguments=("${{resume[@]}}"); else arguments=("${{begin[@]}}"); fi
  "${{launch[@]}}" "$assay" "${{arguments[@]}}" "${{deadline[@]}}"
  look
  if [[ $revision != "$revision_before" ]]; then
    case $state in
      complete | stopped | failed) exit "$status" ;;
      paused) ((progress != progress_at_start)) && continue_later ;;
    esac
  fi
  if ((progress == progress_before)); then ((++fruitless)); else fruitless=0; fi
  sleep 1
done
echo "assay: giving up after $fruitless tries that made no progress" >&2
exit 4
)sh";

/// sbatch splits a directive into words as a shell would, and a backslash escapes any character.
std::string directive(const std::string& option) {
  if (std::ranges::any_of(option, [](unsigned char c) { return c < ' '; })) {
    reject("an option of sbatch cannot hold a line break or another control character");
  }
  static const std::regex special(R"(["\\])");
  if (shell_quote(option) == option) return fmt::format("#SBATCH {}\n", option);
  return fmt::format("#SBATCH \"{}\"\n", std::regex_replace(option, special, R"(\$&)"));
}

/// Replaces the characters that sbatch would read as a file name pattern, or that need quoting.
std::string sanitize_name(std::string name) {
  std::ranges::replace_if(name, [](char c) { return c == '%' || shell_quote({&c, 1}).size() > 1; }, '_');
  return name;
}

Seconds slurm_duration(const std::string& text) {
  static const std::regex form(R"((?:(\d{1,6})-)?(\d{1,9})(?::(\d{1,9}))?(?::(\d{1,9}))?)");
  std::smatch parts;
  if (text.size() < 64 && std::regex_match(text, parts, form)) {
    const auto number = [&](std::size_t i) { return parts[i].matched ? std::stod(parts[i]) : 0; };
    const bool begins_with_hours = parts[1].matched || parts[4].matched;
    const double seconds =
        86400 * number(1) + (3600 * number(2) + 60 * number(3) + number(4)) / (begins_with_hours ? 1 : 60);
    // Slurm also rounds up to minutes.
    if (seconds > 0) return std::chrono::ceil<std::chrono::minutes>(Seconds{seconds});
  }
  reject(fmt::format("--time needs a time as Slurm spells it, not '{}'", text),
         "such as 30 (minutes), 8:00:00 or 2-12 (days and hours)");
}

/// How long before the end of the allocation the campaign pauses.
Seconds pause_lead_time(Seconds allocation) { return std::clamp(allocation / 20, Seconds{10}, Seconds{120}); }

/// Returns what follows the last option that begins in one of these ways.
std::optional<std::string> value_of(const std::vector<std::string>& options,
                                    std::initializer_list<std::string_view> starts) {
  std::optional<std::string> value;
  for (const std::string& option : options) {
    for (const std::string_view start : starts) {
      if (option.starts_with(start)) value = option.substr(start.size());
    }
  }
  return value;
}

/// Asks for whole nodes and for all the memory that is allowed there, unless the user has asked for something
/// else.
std::vector<std::string> resource_options(const std::vector<std::string>& given) {
  const std::optional<std::string> cpus = value_of(given, {"-c", "--cpus-per-task="});
  std::vector<std::string> options;
  if (!cpus) options.emplace_back("--exclusive");
  if (value_of(given, {"--mem=", "--mem-per-"})) return options;
  // sbatch prefers its variable to a directive.
  const std::string partitions =
      environment_variable("SBATCH_PARTITION").value_or(value_of(given, {"-p", "--partition="}).value_or(""));
  const auto cpu_count = static_cast<unsigned>(std::strtoul(cpus.value_or("").c_str(), nullptr, 10));
  const std::optional<std::uint64_t> limit =
      memory_limit_of(partitions, cpus ? std::optional(cpu_count) : std::nullopt);
  // --exclusive alone does not grant all of the node's memory, but --mem=0 does.
  if (limit || !cpus) options.push_back(fmt::format("--mem={}", limit.value_or(0)));
  return options;
}

}  // namespace

Seconds usable_time(const std::string& text) {
  constexpr Seconds lead{90};  // Slurm's signal may come a minute early, and the launch takes time.
  const Seconds allocation = slurm_duration(text);
  return std::max(allocation - pause_lead_time(allocation) - lead, allocation / 4);
}

std::string make_slurm_script(const SlurmJob& job) {
  const auto warning = static_cast<int>(pause_lead_time(slurm_duration(job.time)).count());
  const std::string name = sanitize_name(job.result_file.stem().string());
  std::vector<std::string> options{"--job-name=" + name,
                                   fmt::format("--nodes={}", job.nodes),
                                   "--ntasks-per-node=1",
                                   "--time=" + job.time,
                                   fmt::format("--signal=USR1@{}", warning),
                                   "--requeue",
                                   "--output=" + name + "-%j.log",
                                   "--open-mode=append"};
  std::ranges::copy(resource_options(job.sbatch_options), std::back_inserter(options));
  options.insert(options.end(), job.sbatch_options.begin(), job.sbatch_options.end());

  std::string directives;
  for (const std::string& option : options) directives += directive(option);
  return fmt::format(script_text, fmt::arg("directives", directives),
                     fmt::arg("folder", shell_quote(job.folder.string())),
                     fmt::arg("program", shell_quote(job.program.string())),
                     fmt::arg("result", shell_quote(job.result_file.string())),
                     fmt::arg("campaign", job.campaign), fmt::arg("begin", shell_join(job.start_arguments)),
                     fmt::arg("resume", shell_join(job.resume_arguments)), fmt::arg("warning", warning));
}

}  // namespace assay::cluster
