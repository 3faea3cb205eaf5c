#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <variant>

#include "kernel/support/stopwatch.h"

namespace assay {

/// A shell command that is talked to over its standard input and output. It ends with this object, and so
/// does all that it has started.
class ChildProcess {
 public:
  /// Throws MachineError.
  explicit ChildProcess(const std::string& command);
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess();

  enum class NoReply : std::uint8_t { Timeout, Exited, LineTooLong };

  /// Writes the text, and reads up to the end of a line.
  std::variant<std::string, NoReply> request_line(std::string_view text, Seconds timeout);
  /// Writes the text as all of its input, and reads all of its output.
  std::string filter(std::string_view text);

  /// Closes its input, and gives it a moment to end. "status 3", "signal 11", or nothing if all went well.
  std::optional<std::string> finish();

 private:
  /// Moves what can be moved, each way. Returns false at the end of its output.
  bool pump(std::string_view& unsent, Seconds timeout);

  pid_t process_ = -1;
  int to_ = -1, from_ = -1;
  std::string received_;
};

}  // namespace assay
