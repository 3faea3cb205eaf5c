#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "kernel/support/stopwatch.h"

/// Writes the Slurm batch script of `assay submit`. An *allocation* is one period for which Slurm gives nodes
/// to the job. A long campaign pauses before its allocation ends, and resumes in the next one.
namespace assay::cluster {

struct SlurmJob {
  std::string nodes = "1";                  ///< A number, or a range such as "2-8".
  std::string time;                         ///< The length of one allocation, in Slurm's syntax.
  std::vector<std::string> sbatch_options;  ///< Each is one word, such as "--partition=long".
  std::filesystem::path folder;
  std::filesystem::path program;
  std::filesystem::path result_file;
  std::uint64_t campaign = 0;  ///< The campaign's id.
  /// The program's arguments before and after the result file holds this campaign.
  std::vector<std::string> start_arguments, resume_arguments;
};

/// The running time that a campaign can rely on in an allocation of the given length. Accepts "8:00:00",
/// "1-12" and Slurm's other forms. Throws InputError.
Seconds usable_time(const std::string& text);

/// Returns a script that restarts the campaign after lost ranks and requeues it at time limits, until it
/// ends. It asks Slurm, if that is installed, how much memory the job may have. Throws InputError if an
/// option cannot be written as an #SBATCH directive.
std::string make_slurm_script(const SlurmJob& job);

}  // namespace assay::cluster
