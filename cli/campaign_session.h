#pragma once

#include "cli/campaign_loader.h"
#include "cli/lazy_result_file.h"
#include "cli/watchdog.h"
#include "proto/transport.h"
#include "storage/campaign_store.h"

namespace assay::cli {

/// For a campaign that does not stop in time.
watchdog::ExitMessage campaign_exit_message(const SessionOptions& options,
                                            const std::optional<std::string>& result_file);

/// One start of a campaign: from the options that govern it to the printed answer.
class CampaignSession {
 public:
  /// Throws InputError.
  explicit CampaignSession(const SessionOptions& options, Stopwatch since_start = {});

  const std::optional<Seconds>& time_limit() const { return time_limit_; }
  std::optional<proto::Interruption> interruption() const;

  /// Begins a campaign, or goes on with it. With no `--out`, it gets a result file at once if `wants_file`,
  /// and else after ten seconds, or if it ends with something to resume.
  ExitStatus start(const CampaignSpec& spec, const OutputOptions& output, bool wants_file,
                   const std::string& command_line, proto::Transport& workers) const;

  /// With no store, `file` is the name that the campaign would like.
  ExitStatus run_and_report(Campaign& campaign, const std::string& file, storage::CampaignStore* store,
                            proto::Transport& workers, StringList inputs = {}) const;

 private:
  /// Until it ends or is interrupted. Returns the error if only the last write of the result file has failed.
  std::optional<std::string> run(Campaign& campaign, LazyResultFile& result, report::NoticeWriter& printer,
                                 proto::Transport& workers) const;
  void print_results(const Campaign& campaign, const std::optional<std::string>& stored) const;
  std::string resume_command(const Campaign& campaign, const std::string& file) const;

  SessionOptions options_;
  unsigned threads_ = 0;
  std::optional<Seconds> time_limit_;
  std::optional<Seconds> pause_at_;  // Since the epoch.
  Stopwatch stopwatch_;
};

}  // namespace assay::cli
