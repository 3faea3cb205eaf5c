#pragma once

#include "cli/opening.h"
#include "proto/transport.h"
#include "storage/store.h"

namespace assay::cli {

/// One start of a campaign: from the options that govern it to the printed answer.
class Sitting {
 public:
  /// Throws InputError.
  explicit Sitting(const SittingOptions& options);

  const std::optional<Seconds>& time_limit() const { return time_limit_; }
  std::optional<proto::Interruption> interruption() const;

  /// Begins a campaign, or goes on with it. With no `--out`, a result file is written only if
  /// `wants_file`, or if there turns out to be something to resume.
  Exit start(const Blueprint& blueprint, const OutputOptions& output, bool wants_file,
             const std::string& command_line, proto::Transport& crew) const;

  Exit hold(Campaign& campaign, std::string file, storage::Store* store, proto::Transport& crew) const;

 private:
  void tell_how_to_go_on(const Campaign& campaign, const std::string& file) const;

  SittingOptions options_;
  unsigned threads_ = 0;
  std::optional<Seconds> time_limit_;
  std::optional<Seconds> pause_at_;  // Since the epoch.
  Stopwatch stopwatch_;
};

}  // namespace assay::cli
