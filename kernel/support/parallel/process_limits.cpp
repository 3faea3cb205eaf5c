#include "kernel/support/parallel/process_limits.h"

#include <sys/resource.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "kernel/support/environment.h"
#include "kernel/support/parallel/thread_team.h"

namespace assay {
namespace {

namespace fs = std::filesystem;

constexpr double no_limit = 1e18;
/// The virtual memory that one thread may need: for its stack, its malloc arena, and perhaps a simulator's
/// table of transitions.
constexpr double address_space_per_thread = 256e6;

/// Returns the first number in the file, or the first after `label`. Anything but a positive number means no
/// limit.
double read_limit(const fs::path& file, const std::string& label = {}) {
  std::ifstream text(file);
  for (std::string word; word != label && text >> word;) {
  }
  double number = 0;
  return text >> number && number > 0 ? number : no_limit;
}

double environment_limit(const char* name) {
  const double number = std::strtod(environment_variable(name).value_or("").c_str(), nullptr);
  return number > 0 ? number : no_limit;
}

double resource_limit(decltype(RLIMIT_AS) resource) {
  rlimit limit{};
  getrlimit(resource, &limit);
  return static_cast<double>(limit.rlim_cur);
}

/// Checks every ancestor cgroup too, because Slurm sets its limits some levels above the process's own
/// cgroup.
double cgroup_limit(const std::string& controller, double (*limit_in)(const fs::path&)) {
  double least = no_limit;
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const bool is_cgroup_v1 = line.find(controller) < line.find('/');
    if (!is_cgroup_v1 && !line.starts_with("0::")) continue;
    fs::path folder = is_cgroup_v1 ? "/sys/fs/cgroup/" + controller : "/sys/fs/cgroup";
    for (const fs::path& part : fs::path("." + line.substr(line.find('/'))))
      least = std::min(least, limit_in(folder /= part));
  }
  return least;
}

double memory_limit_in(const fs::path& cgroup) {
  return std::min({read_limit(cgroup / "memory.limit_in_bytes"), read_limit(cgroup / "memory.max"),
                   read_limit(cgroup / "memory.high")});
}

double core_limit_in(const fs::path& cgroup) {
  double quota = 0;
  double period = 0;
  if (std::ifstream(cgroup / "cpu.max") >> quota >> period) return quota / period;
  const bool has_quota = std::ifstream(cgroup / "cpu.cfs_quota_us") >> quota && quota > 0;
  return has_quota ? quota / read_limit(cgroup / "cpu.cfs_period_us") : no_limit;
}

double unused_address_space() {
  const auto left_of = [](decltype(RLIMIT_AS) resource, const char* label) {
    return resource_limit(resource) - 1024 * read_limit("/proc/self/status", label);
  };
  return std::max(std::min(left_of(RLIMIT_AS, "VmSize:"), left_of(RLIMIT_DATA, "VmData:")), 0.0);
}

}  // namespace

std::uint64_t available_memory() {
  const double slurm_memory_limit =
      0x1p20 * std::min(environment_limit("SLURM_MEM_PER_NODE"),
                        environment_limit("SLURM_MEM_PER_CPU") * environment_limit("SLURM_CPUS_ON_NODE"));
  return static_cast<std::uint64_t>(
      std::min({1024 * read_limit("/proc/meminfo", "MemAvailable:"), cgroup_limit("memory", memory_limit_in),
                unused_address_space(), slurm_memory_limit}));
}

unsigned available_threads(unsigned processes) {
  const double job_cores =
      std::min(cgroup_limit("cpu", core_limit_in), environment_limit("SLURM_CPUS_ON_NODE"));
  const double threads =
      std::min({std::ceil(job_cores / processes), unused_address_space() / address_space_per_thread,
                resource_limit(RLIMIT_NPROC) / 2});
  return static_cast<unsigned>(std::clamp<double>(threads, 1, available_cores()));
}

}  // namespace assay
