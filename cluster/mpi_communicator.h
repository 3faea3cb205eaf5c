#pragma once

#include <atomic>

#include "kernel/support/parallel/worker_group.h"
#include "proto/messages.h"

namespace assay::cluster {

/// Connects this rank to the other members of the lease's group. It sends messages from rank to rank, and not
/// by MPI's collective calls, which could not be abandoned if a member hangs.
std::unique_ptr<Communicator> connect_group(const proto::Lease& lease, const std::atomic<bool>& cancelled);

}  // namespace assay::cluster
