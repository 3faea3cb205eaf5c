#pragma once

#include <optional>
#include <string>

/// Reads environment variables to find out whether mpirun or srun started this process, and how.
namespace assay::cluster {

/// The MPI rank of this process. Returns nullopt unless an MPI launcher, or srun with `--mpi`, started it. A
/// command that is typed into the shell of `srun --pty` inherits the shell's variables, but has no rank.
std::optional<unsigned> launched_rank();

/// The number of ranks, if the launcher reports it.
std::optional<unsigned> launched_rank_count();

/// A name that all ranks of this launch share, and no other launch has. It may be empty.
std::string launch_name();

/// An upper bound on the number of ranks on this node, including this one.
unsigned ranks_on_node();

/// Throws InputError if srun started several tasks without MPI, so that they cannot communicate.
void reject_srun_without_mpi();

/// Returns a warning if mpirun has pinned this rank so that cores would be idle or threads would share a
/// core. `threads` is 0 if the user did not choose a number.
std::optional<std::string> pinning_advice(unsigned threads);

}  // namespace assay::cluster
