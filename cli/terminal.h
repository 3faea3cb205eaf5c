#pragma once

#include <string_view>

#include "campaign/message_sink.h"

/// The exit statuses, and the functions that write to standard output and standard error.
namespace assay::cli {

enum class ExitStatus : int {  // NOLINT(performance-enum-size): it is what a process returns.
  Done = 0,
  Violated = 1,  ///< Done, but with a violation, a fault or an argument that is not valid.
  BadInput = 2,
  Interrupted = 3,
  MachineFailed = 4,
};

/// Writes to standard output. Throws MachineError if that fails.
void print(std::string_view text);
void flush_output();

// These write to standard error. They ignore a failure, because it must not end a campaign.
void print_to_stderr(std::string_view text);
void note(std::string_view message);
void warn(std::string_view message);

/// Prints the library's messages to standard error.
campaign::MessageSink& terminal_messages();

}  // namespace assay::cli
