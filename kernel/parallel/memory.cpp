#include "kernel/parallel/memory.h"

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
double number_in(const fs::path& file, const std::string& label = {}) {
  std::ifstream text(file);
  for (std::string word; word != label && text >> word;) {
  }
  double number = 0;
  return text >> number ? number : 1e18;
}

/// Checks every ancestor cgroup too, because Slurm sets its limit some levels above the process's own cgroup.
double limit_of_groups() {
  double least = 1e18;
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const bool is_first_version = line.find("memory") < line.find('/');
    if (!is_first_version && !line.starts_with("0::")) continue;
    fs::path folder = is_first_version ? "/sys/fs/cgroup/memory" : "/sys/fs/cgroup";
    for (const fs::path& part : fs::path("." + line.substr(line.find('/')))) {
      folder /= part;
      least =
          std::min(least, number_in(folder / (is_first_version ? "memory.limit_in_bytes" : "memory.max")));
    }
  }
  return least;
}

}  // namespace

std::uint64_t available_memory() {
  rlimit address_space{};
  getrlimit(RLIMIT_AS, &address_space);
  const double mapped = number_in("/proc/self/statm") * static_cast<double>(sysconf(_SC_PAGESIZE));
  const double unmapped = std::max(static_cast<double>(address_space.rlim_cur) - mapped, 0.0);
  return static_cast<std::uint64_t>(
      std::min({1024 * number_in("/proc/meminfo", "MemAvailable:"), limit_of_groups(), unmapped}));
}

}  // namespace assay
