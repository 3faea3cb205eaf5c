#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

/// Calls Slurm's commands for `assay submit`. Their messages go to standard error.
namespace assay::cluster {

/// Returns the most memory, in MiB, that a job may ask for on each node of these partitions. It returns
/// nothing if that is the whole node, or if Slurm cannot be asked. `partitions` is a list with commas, and
/// empty for the default. A job with `cpus` shares its nodes, and needs no limit where the partition gives it
/// a default amount.
std::optional<std::uint64_t> memory_limit_of(const std::string& partitions, std::optional<unsigned> cpus);

/// Runs sbatch on the script and returns the job's id. Throws InputError if sbatch rejects the script or
/// Slurm would never start it, and MachineError if sbatch is not installed.
std::string submit_to_slurm(const std::filesystem::path& script);

/// Has sbatch say when it would start a script with this text. It throws like `submit_to_slurm`.
void test_submission(const std::string& script);

/// Returns once the job, and any successor that it submits, has left the queue.
void wait_for_job(const std::string& id);

}  // namespace assay::cluster
