#pragma once

#include <cstdint>

/// Finds out what this process may use on Linux: by the machine, its cgroups, its ulimits and its Slurm job.
namespace assay {

/// In bytes.
std::uint64_t available_memory();

/// Returns how many threads are worth starting, if `processes` share the processor time of the job on this
/// node.
unsigned available_threads(unsigned processes);

}  // namespace assay
