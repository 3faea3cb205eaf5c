#pragma once

#include <optional>

#include "coordinator/campaign.h"
#include "kernel/base/stopwatch.h"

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

 private:
  std::string compose(Seconds elapsed) const;

  const coordinator::Campaign& campaign_;
  std::optional<Seconds> time_limit_;
  std::uint64_t done_at_start_;
  bool is_terminal_;
  bool is_drawn_ = false;
  Stopwatch stopwatch_;
  Seconds due_;
};

}  // namespace assay::cli
