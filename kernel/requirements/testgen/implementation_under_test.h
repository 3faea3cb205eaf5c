#pragma once

#include "kernel/support/child_process.h"

/// The user's program, which `assay test --against` compares with the model step by step (back-to-back
/// testing). See protocol.h.
namespace assay::testgen {

/// Runs the program as a child process, and exchanges lines of text with it. One process runs all tests in
/// turn, until `stop_process` is called. The next request then starts a new one.
class ImplementationUnderTest {
 public:
  /// `timeout` is the time that the process may take over one line.
  ImplementationUnderTest(std::string command, Seconds timeout)
      : command_(std::move(command)), timeout_(timeout) {}

  /// Sends one line and returns the reply. Throws NoReplyError.
  std::string request_line(const std::string& line);
  void stop_process() { child_.reset(); }

 private:
  std::string command_;
  Seconds timeout_;
  std::optional<ChildProcess> child_;
  int consecutive_hangs_ = 0;
};

}  // namespace assay::testgen
