#include "cli/progress_line.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "cli/terminal.h"
#include "cluster/launcher.h"
#include "report/text/number_format.h"

namespace assay::cli {
namespace {

constexpr const char* erase_line = "\r\x1B[K";
/// Wrapping is turned off, because a line that has wrapped cannot be redrawn.
constexpr const char* wrap_off = "\x1B[?7l";
constexpr const char* wrap_on = "\x1B[?7h";

}  // namespace

ProgressLine::ProgressLine(const coordinator::Campaign& campaign, std::optional<Seconds> time_limit)
    : text_(campaign, time_limit),
      is_terminal_(!cluster::launched_rank() &&
                   isatty(STDERR_FILENO) != 0),  // A launcher's pseudo-terminal may lead to a log.
      due_(is_terminal_ ? 0.3 : 1.0) {}

ProgressLine::~ProgressLine() {
  if (is_drawn_) print_to_stderr(erase_line);
}

void ProgressLine::update() {
  const Seconds elapsed = stopwatch_.elapsed();
  if (elapsed < due_) return;
  if (const std::optional<std::string> warning = text_.check_time_left(elapsed)) {
    if (is_drawn_) print_to_stderr(erase_line);
    warn(*warning);
  }
  const std::string line = text_.format_line(elapsed);
  print_to_stderr(is_terminal_ ? fmt::format("{}{}{}{}", erase_line, wrap_off, line, wrap_on)
                               : fmt::format("assay: after {}: {}\n", format_duration(elapsed), line));
  is_drawn_ = is_terminal_;
  due_ = elapsed + (is_terminal_ ? Seconds{0.25} : std::min(elapsed, Seconds{60}));
}

void ProgressLine::print_note(const std::string& message) const {
  if (is_drawn_) print_to_stderr(erase_line);
  note(message);
}

}  // namespace assay::cli
