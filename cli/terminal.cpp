#include "cli/terminal.h"

#include <fmt/format.h>

#include <cerrno>
#include <cstdio>
#include <system_error>

#include "kernel/support/errors.h"

namespace assay::cli {
namespace {

void require_written(bool success) {
  if (!success)
    throw MachineError("cannot write to standard output: " + std::generic_category().message(errno));
}

}  // namespace

void print(std::string_view text) {
  require_written(std::fwrite(text.data(), 1, text.size(), stdout) == text.size());
}

void flush_output() { require_written(std::fflush(stdout) == 0); }

void print_to_stderr(std::string_view text) {
  static_cast<void>(std::fwrite(text.data(), 1, text.size(), stderr));
}

void note(std::string_view message) { print_to_stderr(fmt::format("assay: {}\n", message)); }

void warn(std::string_view message) { print_to_stderr(fmt::format("assay: warning: {}\n", message)); }

campaign::MessageSink& terminal_messages() {
  struct TerminalMessages final : campaign::MessageSink {
    void note(std::string_view message) override { cli::note(message); }
    void warn(std::string_view message) override { cli::warn(message); }
    void report(const Diagnostic& diagnostic) override { print_to_stderr(render(diagnostic)); }
  };
  static TerminalMessages messages;
  return messages;
}

}  // namespace assay::cli
