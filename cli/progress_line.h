#pragma once

#include <optional>

#include "kernel/support/stopwatch.h"
#include "report/campaign_report.h"

namespace assay::cli {

/// On standard error: one line that is redrawn on a terminal, and ever rarer lines in a log.
class ProgressLine {
 public:
  ProgressLine(const coordinator::Campaign& campaign, std::optional<Seconds> time_limit);
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine();

  /// Cheap unless a line is due.
  void update();
  /// A note that does not run into the line.
  void print_note(const std::string& message) const;

 private:
  report::ProgressText text_;
  bool is_terminal_;
  bool is_drawn_ = false;
  Stopwatch stopwatch_;
  Seconds due_;
};

}  // namespace assay::cli
