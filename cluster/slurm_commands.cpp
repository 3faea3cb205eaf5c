#include "cluster/slurm_commands.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <regex>
#include <sstream>
#include <thread>

#include "kernel/support/child_process.h"
#include "kernel/support/diagnostic.h"
#include "kernel/support/environment.h"
#include "kernel/support/errors.h"
#include "kernel/support/shell.h"

namespace assay::cluster {
namespace {

/// Returns nothing if the command fails.
std::optional<std::string> output_of(const std::string& command) {
  ChildProcess process(command + " 2>/dev/null");
  const std::string output = process.filter({});
  return process.finish() ? std::nullopt : std::optional(output);
}

/// The `Key=Value` pairs that scontrol prints.
class Settings {
 public:
  explicit Settings(std::string text) : text_(std::move(text)) {}

  std::string text(const std::string& key) const {
    std::smatch found;
    return std::regex_search(text_, found, std::regex(R"(\b)" + key + R"( *= *(\S+))")) ? found[1].str() : "";
  }
  /// Returns nothing for UNLIMITED.
  std::optional<double> number(const std::string& key) const {
    const double value = std::strtod(text(key).c_str(), nullptr);
    return value > 0 ? std::optional(value) : std::nullopt;
  }
  bool has_number(const std::string& key_start) const {
    return number(key_start + "Node") || number(key_start + "CPU");
  }

 private:
  std::string text_;
};

/// sbatch passes its environment on. If it is called from a job, the variables that describe that job would
/// override what the new one is given.
std::string sbatch_command() {
  static const std::regex job_variables("(SLURM|SRUN|PMIX?)_.*|SLURMD_NODENAME");
  static const std::regex user_settings("SLURM_(CONF|CONF_SERVER|CLUSTERS|JWT|MPI_TYPE|PMIX_.*)|PMIX_MCA_.*");
  std::string command = "env";
  const bool is_in_job = environment_variable("SLURM_JOB_ID").has_value();
  for (char** entry = environ; is_in_job && *entry != nullptr; ++entry) {
    const std::string name(*entry, std::string_view(*entry).find('='));
    if (std::regex_match(name, job_variables) && !std::regex_match(name, user_settings))
      command += " -u " + shell_quote(name);
  }
  return command + " sbatch ";
}

std::string run_sbatch(const std::string& arguments, const std::string& input,
                       const std::string& script_name) {
  ChildProcess sbatch(sbatch_command() + arguments);
  const std::string reply = sbatch.filter(input);
  const std::optional<std::string> failure = sbatch.finish();
  // A shell ends with this status if it cannot find the command.
  if (failure == "status 127") throw MachineError("there is no sbatch on the PATH");
  if (failure) reject(fmt::format("sbatch did not take {}", script_name));
  return reply;
}

std::string describe_job(const std::string& id, const std::string& format) {
  return output_of(
             fmt::format("squeue --noheader --jobs={} --format={}", shell_quote(id), shell_quote(format)))
      .value_or("");
}

/// Slurm accepts some jobs that break a limit, and leaves them pending until an administrator changes it.
void cancel_if_never_started(const std::string& id) {
  static const std::regex permanent_reasons(
      R"(Partition(Config|TimeLimit|NodeLimit)|MaxMemPerLimit|BadConstraints|Invalid\w+|\w*Max\w+Per(Job|Node)\w*)");
  const std::string reason = describe_job(id, "%r");
  std::smatch found;
  if (!std::regex_search(reason, found, permanent_reasons)) return;
  output_of("scancel " + shell_quote(id));
  reject(fmt::format("Slurm would never start this job, for the reason {}, so it is cancelled", found.str()),
         "`scontrol show partition` gives the limits on time, nodes and memory");
}

}  // namespace

std::optional<std::uint64_t> memory_limit_of(const std::string& partitions, std::optional<unsigned> cpus) {
  const Settings cluster(output_of("scontrol show config").value_or(""));
  std::istringstream lines(output_of("scontrol --oneliner show partition").value_or(""));
  double least = INFINITY;
  bool is_limited = false;
  for (std::string line; std::getline(lines, line);) {
    const Settings partition(line);
    const std::string name = partition.text("PartitionName");
    const bool is_chosen = partitions.empty()
                               ? partition.text("Default") == "YES"
                               : (',' + partitions + ',').find(',' + name + ',') != std::string::npos;
    if (!is_chosen || (cpus && (partition.has_number("DefMemPer") || cluster.has_number("DefMemPer"))))
      continue;
    const Settings& limits = partition.has_number("MaxMemPer") ? partition : cluster;
    std::istringstream nodes(
        output_of("sinfo --noheader --exact --format='%c %m' --partition=" + shell_quote(name)).value_or(""));
    for (double node_cpus = 0, memory = 0; nodes >> node_cpus >> memory;) {
      const double allowed =
          std::min(limits.number("MaxMemPerNode").value_or(memory),
                   limits.number("MaxMemPerCPU").value_or(memory) * (cpus ? *cpus : node_cpus));
      is_limited = is_limited || allowed < memory;
      least = std::min({least, allowed, memory});
    }
  }
  return is_limited ? std::optional(static_cast<std::uint64_t>(least)) : std::nullopt;
}

std::string submit_to_slurm(const std::filesystem::path& script) {
  const std::string reply =
      run_sbatch("--parsable " + shell_quote(std::filesystem::absolute(script).string()), "",
                 fmt::format("'{}'", script.string()));
  std::string id = reply.substr(0, reply.find_first_of(";\n"));
  cancel_if_never_started(id);
  return id;
}

void test_submission(const std::string& script) { run_sbatch("--test-only", script, "the script"); }

/// A successor is a copy of the job that its script submits, and has the same name and folder. If squeue
/// fails, it is simply called again later.
void wait_for_job(const std::string& id) {
  std::optional<std::string> name_and_folder;
  for (Seconds pause{1};; pause = std::min(1.1 * pause, Seconds{60})) {
    if (const std::optional<std::string> queue = output_of("squeue --noheader --me --format='%i %j %Z'")) {
      bool is_queued = false;
      std::istringstream lines(*queue);
      for (std::string listed_id, rest; lines >> listed_id && std::getline(lines, rest);) {
        if (listed_id == id) name_and_folder = rest;
        is_queued = is_queued || rest == name_and_folder;
      }
      if (!is_queued) return;
    }
    std::this_thread::sleep_for(pause);
  }
}

}  // namespace assay::cluster
