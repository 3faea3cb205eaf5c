#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

/// Calls Slurm's commands for `assay submit`. Slurm is the batch system of a cluster, and a *partition* is a
/// set of its nodes with common limits. Their messages go to standard error.
namespace assay::cluster {

/// Returns the most memory, in MiB, that a job may ask for on each node of these partitions. It returns
/// nothing if that is the whole node, or if Slurm cannot be asked. `partitions` is a list with commas, and
/// empty for the default. `cpus` is given if the job asks for only that many CPUs of each node. Such a job
/// needs no limit on a partition that gives it a default amount of memory.
std::optional<std::uint64_t> memory_limit_of(const std::string& partitions, std::optional<unsigned> cpus);

/// Runs sbatch on the script and returns the job's id. Throws InputError if sbatch rejects the script or
/// Slurm would never start it, and MachineError if sbatch is not installed.
std::string submit_to_slurm(const std::filesystem::path& script);

/// Runs `sbatch --test-only`, which checks a script with this text and prints when it would start. It throws
/// like `submit_to_slurm`.
void test_submission(const std::string& script);

/// Returns once the job, and any successor that it submits, has left the queue.
void wait_for_job(const std::string& id);

}  // namespace assay::cluster
