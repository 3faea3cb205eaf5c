#pragma once

#include <optional>

#include "proto/messages.h"

/// Turns POSIX signals into requests to stop, pause or terminate a campaign, which the main loops poll.
namespace assay::cluster {

/// Installs handlers that only record SIGINT, SIGTERM, SIGHUP and SIGUSR1. It also ignores SIGPIPE, so that a
/// failed write returns an error and does not end the process.
void catch_signals();

/// Makes a write past the limit on the size of files return an error, and not end the process.
void ignore_file_size_signal();

/// Makes SIGINT and SIGTERM also interrupt a blocking read. This is for commands that wait for input.
void interrupt_reads_on_signal();

/// The interruption that the first recorded signal requested.
std::optional<proto::Interruption> caught_signal();

}  // namespace assay::cluster
