#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <variant>

#include "kernel/base/stopwatch.h"

namespace assay::cli {

/// A shell command that is talked to over its standard input and output. It ends with this object, and so
/// does all that it has started.
class Child {
 public:
  /// Throws MachineError.
  explicit Child(const std::string& command);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  enum class Silence : std::uint8_t { Late, Ended, Endless };

  /// Writes the text, and reads up to the end of a line.
  std::variant<std::string, Silence> ask(std::string_view text, Seconds patience);
  /// Writes the text as all of its input, and reads all of its output.
  std::string filter(std::string_view text);

  /// Closes its input, and gives it a moment to end. "status 3", "signal 11", or nothing if all went well.
  std::optional<std::string> finish();

 private:
  /// Moves what can be moved, each way. Returns false at the end of its output.
  bool pump(std::string_view& unsent, Seconds patience);

  pid_t process_ = -1;
  int to_ = -1, from_ = -1;
  std::string received_;
};

}  // namespace assay::cli
