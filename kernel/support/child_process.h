#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <variant>

#include "kernel/support/stopwatch.h"

namespace assay {

/// A child process that runs a shell command, with pipes to its standard input and output. The destructor
/// kills the child and every process in its process group.
class ChildProcess {
 public:
  /// Throws MachineError.
  explicit ChildProcess(const std::string& command);
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess();

  enum class NoReply : std::uint8_t { Timeout, Exited, LineTooLong };

  /// Writes the text to the child, and returns the next line of the child's output, without its line break.
  std::variant<std::string, NoReply> request_line(std::string_view text, Seconds timeout);
  /// Writes the text to the child, closes the child's input, and returns all of its output.
  std::string filter(std::string_view text);

  /// Closes the child's input, gives the child a moment to exit, and then kills it. If it had failed by
  /// itself, this returns text such as "status 3" or "signal 11".
  std::optional<std::string> finish();

 private:
  /// Waits until a pipe is ready, writes some of `unsent`, and appends what it can read to `received_`.
  /// Returns false at the end of the child's output.
  bool transfer_available(std::string_view& unsent, Seconds timeout);

  pid_t process_ = -1;
  int child_input_ = -1, child_output_ = -1;
  std::string received_;
};

}  // namespace assay
