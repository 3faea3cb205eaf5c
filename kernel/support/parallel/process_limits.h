#pragma once

#include <cstdint>

/// Finds out how much memory and how many threads this process may use on Linux. The limits come from the
/// machine, the process's control groups (cgroups), its ulimits and its Slurm job.
namespace assay {

/// In bytes.
std::uint64_t available_memory();

/// Returns how many threads are worth starting, if `processes` share the processor time of the job on this
/// node.
unsigned available_threads(unsigned processes);

}  // namespace assay
