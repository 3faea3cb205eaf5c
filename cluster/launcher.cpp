#include "cluster/launcher.h"

#include <fmt/core.h>

#include <cstdlib>
#include <thread>

#include "kernel/base/diagnostic.h"
#include "kernel/parallel/thread_team.h"

namespace assay::cluster {
namespace {

std::optional<unsigned> from_environment(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): nothing sets one after start-up.
  if (value == nullptr) return std::nullopt;
  return static_cast<unsigned>(std::strtoul(value, nullptr, 10));
}

}  // namespace

std::optional<unsigned> launched_rank() {
  // Not SLURM_PROCID, which the shell of a batch script has too.
  const std::optional<unsigned> rank = from_environment("OMPI_COMM_WORLD_RANK");
  return rank ? rank : from_environment("PMIX_RANK");
}

unsigned ranks_on_node() {
  if (!launched_rank()) return 1;
  // Slurm's is a list such as "4(x2),3", in which the first nodes have the most.
  return std::max(from_environment("OMPI_COMM_WORLD_LOCAL_SIZE")
                      .value_or(from_environment("SLURM_STEP_TASKS_PER_NODE").value_or(1)),
                  1U);
}

void refuse_plain_srun() {
  if (launched_rank() || from_environment("SLURM_STEP_NUM_TASKS") <= 1U) return;
  reject("srun started these tasks without MPI, so each would do the whole campaign", "give srun --mpi=pmix");
}

std::optional<std::string> pinning_advice(unsigned threads) {
  if (from_environment("OMPI_MCA_orte_bound_at_launch") != 1U) return std::nullopt;
  const unsigned allowed = available_cores();
  const unsigned online = std::thread::hardware_concurrency();
  const unsigned in_use = allowed * from_environment("OMPI_COMM_WORLD_LOCAL_SIZE").value_or(1);
  const std::string pinned =
      fmt::format("mpirun has pinned each rank to {} of this node's {} CPUs", allowed, online);
  const char* mend = "give mpirun --bind-to none";
  if (threads > allowed && allowed < online)
    return fmt::format("{}, so its {} threads take turns; {}", pinned, threads, mend);
  if (threads == 0 && in_use < online)
    return fmt::format("{}, which leaves {} idle; {}", pinned, online - in_use, mend);
  return std::nullopt;
}

}  // namespace assay::cluster
