#pragma once

#include <optional>

#include "coordinator/campaign.h"
#include "kernel/support/stopwatch.h"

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
  std::string format_line(Seconds elapsed) const;
  Seconds time_to_goal(Seconds elapsed) const;
  bool is_piloting() const;
  std::string current_check() const;
  void warn_if_very_long(Seconds elapsed);

  const coordinator::Campaign& campaign_;
  std::optional<Seconds> time_limit_;
  std::uint64_t done_at_start_;
  bool is_terminal_;
  bool is_drawn_ = false;
  Stopwatch stopwatch_;
  Seconds due_;
  std::optional<std::pair<Seconds, std::uint64_t>> first_measurement_;  // Of runs that are done.
  bool has_warned_ = false;
};

}  // namespace assay::cli
