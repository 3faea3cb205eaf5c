#pragma once

#include <optional>

#include "kernel/support/stopwatch.h"
#include "report/campaign_report.h"

/// Shows the progress of a campaign on standard error.
namespace assay::cli {

/// On a terminal, this redraws one line. In a log, it prints lines at intervals that grow to a minute.
class ProgressLine {
 public:
  ProgressLine(const coordinator::Campaign& campaign, std::optional<Seconds> time_limit);
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine();

  /// This is cheap unless a line is due, so it may be called often.
  void update();
  /// Erases the progress line, and then prints the note.
  void print_note(const std::string& message) const;

 private:
  report::ProgressText text_;
  bool is_terminal_;
  bool is_drawn_ = false;
  Stopwatch stopwatch_;
  Seconds due_;
};

}  // namespace assay::cli
