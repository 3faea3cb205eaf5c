#pragma once

#include <optional>
#include <string>

#include "cli/terminal.h"
#include "kernel/support/stopwatch.h"

/// A thread that ends the process if a phase that does not poll, such as lowering a huge model, outlasts the
/// time limit or a signal. That loses no stored work: a journal has each result at once, and files are only
/// ever replaced by rename.
namespace assay::cli::watchdog {

/// Starts the thread. `grace` is how long the command has to stop by itself after the time limit or a signal.
void start(std::optional<Seconds> time_limit, Seconds grace);

/// The events on which the watchdog ends the process.
enum class Triggers : std::uint8_t { None, Signals, SignalsAndTimeLimit };

/// What the watchdog prints when it ends the process, and the exit status.
struct ExitMessage {
  std::string output;   ///< For standard output.
  std::string message;  ///< For standard error.
  ExitStatus status = ExitStatus::Interrupted;
};

/// The default is SignalsAndTimeLimit. A change restarts the grace period.
void set_triggers(Triggers triggers);
void set_exit_message(ExitMessage exit_message);

}  // namespace assay::cli::watchdog
