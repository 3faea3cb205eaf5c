#pragma once

#include <optional>

#include "proto/messages.h"

namespace assay::cluster {

/// From now on SIGINT, SIGTERM, SIGHUP and SIGUSR1 only leave a note, and a write that fails only fails.
void catch_signals();

/// For a program that waits for its input: SIGINT and SIGTERM then end that input too.
void let_signals_end_reads();

/// What the first of them asked for.
std::optional<proto::Interruption> caught_signal();

}  // namespace assay::cluster
