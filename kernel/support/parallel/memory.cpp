#include "kernel/support/parallel/memory.h"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

namespace assay {
namespace {

namespace fs = std::filesystem;

/// Returns the first number in the file, or the first after `label`. If there is none, it returns 1e18, which
/// stands for "no limit".
double read_number(const fs::path& file, const std::string& label = {}) {
  std::ifstream text(file);
  for (std::string word; word != label && text >> word;) {
  }
  double number = 0;
  return text >> number ? number : 1e18;
}

/// Checks every ancestor cgroup too, because Slurm sets its limit some levels above the process's own cgroup.
double cgroup_memory_limit() {
  double least = 1e18;
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const bool is_cgroup_v1 = line.find("memory") < line.find('/');
    if (!is_cgroup_v1 && !line.starts_with("0::")) continue;
    fs::path folder = is_cgroup_v1 ? "/sys/fs/cgroup/memory" : "/sys/fs/cgroup";
    for (const fs::path& part : fs::path("." + line.substr(line.find('/')))) {
      folder /= part;
      least = std::min(least, read_number(folder / (is_cgroup_v1 ? "memory.limit_in_bytes" : "memory.max")));
    }
  }
  return least;
}

}  // namespace

std::uint64_t available_memory() {
  rlimit address_space{};
  getrlimit(RLIMIT_AS, &address_space);
  const double mapped = read_number("/proc/self/statm") * static_cast<double>(sysconf(_SC_PAGESIZE));
  const double unmapped = std::max(static_cast<double>(address_space.rlim_cur) - mapped, 0.0);
  return static_cast<std::uint64_t>(
      std::min({1024 * read_number("/proc/meminfo", "MemAvailable:"), cgroup_memory_limit(), unmapped}));
}

}  // namespace assay
