#pragma once

#include <cstdint>

/// Finds out how much memory this process may use on Linux.
namespace assay {

/// Returns the minimum, in bytes, of the machine's available memory, the process's cgroup limits and its
/// unused address space (RLIMIT_AS).
std::uint64_t available_memory();

}  // namespace assay
