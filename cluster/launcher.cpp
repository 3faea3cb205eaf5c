#include "cluster/launcher.h"

#include <fmt/format.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <utility>

#include "kernel/support/diagnostic.h"
#include "kernel/support/environment.h"
#include "kernel/support/parallel/thread_team.h"

namespace assay::cluster {
namespace {

std::optional<unsigned> from_environment(const char* name) {
  const std::optional<std::string> value = environment_variable(name);
  if (!value) return std::nullopt;
  return static_cast<unsigned>(std::strtoul(value->c_str(), nullptr, 10));
}

std::optional<unsigned> first_from_environment(std::initializer_list<const char*> names) {
  for (const char* name : names) {
    if (const std::optional<unsigned> value = from_environment(name)) return value;
  }
  return std::nullopt;
}

/// Whether this process was started from an interactive shell that Slurm runs, as after `srun --pty bash`.
/// Slurm's task is then another process, whose standard input is a terminal.
bool is_in_interactive_shell() {
  const std::optional<unsigned> task = from_environment("SLURM_TASK_PID");
  if (!task || std::cmp_equal(*task, getpid()) || !from_environment("SLURM_PTY_PORT")) return false;
  std::error_code ignored;
  return std::filesystem::read_symlink(fmt::format("/proc/{}/fd/0", *task), ignored).parent_path() ==
         "/dev/pts";
}

}  // namespace

std::optional<unsigned> launched_rank() {
  if (const std::optional<unsigned> rank = from_environment("OMPI_COMM_WORLD_RANK")) return rank;
  if (is_in_interactive_shell()) return std::nullopt;
  // SLURM_PROCID is not used, because the shell of a batch script also has it.
  return first_from_environment({"PMIX_RANK", "PMI_RANK", "PALS_RANKID"});
}

std::optional<unsigned> launched_rank_count() {
  return first_from_environment({"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"});
}

std::string launch_name() {
  const auto value_of = [](const char* name) { return environment_variable(name).value_or(""); };
  return environment_variable("PMIX_NAMESPACE")
      .value_or(value_of("SLURM_JOB_ID") + '.' + value_of("SLURM_STEP_ID"));
}

unsigned ranks_on_node() {
  if (!launched_rank()) return 1;
  // Slurm's variable is a list such as "4(x2),3", whose first number is the largest.
  const std::optional<unsigned> ranks = first_from_environment(
      {"OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS", "PALS_LOCAL_SIZE", "SLURM_STEP_TASKS_PER_NODE"});
  return std::max(ranks.value_or(1), 1U);
}

void reject_srun_without_mpi() {
  if (launched_rank() || is_in_interactive_shell() || from_environment("SLURM_STEP_NUM_TASKS") <= 1U) return;
  reject("srun started these tasks without MPI, so each would do the whole campaign", "give srun --mpi=pmix");
}

std::optional<std::string> pinning_advice(unsigned threads) {
  const std::optional<unsigned> ranks = from_environment("OMPI_COMM_WORLD_LOCAL_SIZE");
  cpu_set_t launcher_cpus;
  if (!ranks || sched_getaffinity(getppid(), sizeof launcher_cpus, &launcher_cpus) != 0) return std::nullopt;
  const unsigned allowed = available_cores();
  const auto online = static_cast<unsigned>(CPU_COUNT(&launcher_cpus));
  const unsigned in_use = allowed * *ranks;
  const std::string pinned =
      fmt::format("mpirun has pinned each rank to {} of this node's {} CPUs", allowed, online);
  const char* fix = "give mpirun --bind-to none";
  if (threads > allowed && allowed < online)
    return fmt::format("{}, so its {} threads take turns; {}", pinned, threads, fix);
  if (threads == 0 && in_use < online)
    return fmt::format("{}, which leaves {} idle; {}", pinned, online - in_use, fix);
  return std::nullopt;
}

}  // namespace assay::cluster
