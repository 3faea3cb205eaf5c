#pragma once

#include <functional>
#include <memory>
#include <string>

#include "cluster/mpi_transport.h"

namespace assay::cluster {

/// Tells the user of an error, and returns the exit status for it. Any thread may call it.
using ErrorReporter = std::function<int(const std::exception&)>;

/// Connects this process with the other ranks of its launch, and returns null if there are none. All ranks
/// must be the same build of assay, with the same command line. If they are not, or if one does not start,
/// this reports the error and ends the whole job.
std::unique_ptr<MpiTransport> connect_ranks(const std::string& command_line,
                                            const ErrorReporter& report_error);

}  // namespace assay::cluster
