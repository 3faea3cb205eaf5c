#pragma once

#include "campaign/campaign_status.h"
#include "campaign/session.h"
#include "cli/options.h"
#include "cli/terminal.h"
#include "cli/watchdog.h"
#include "report/notice_writer.h"

/// Runs a campaign at the terminal: shows its progress, writes its exports, and prints its results.
namespace assay::cli {

/// The time limit counts from this call. Throws InputError.
campaign::RunOptions make_run_options(const SessionOptions& options);

/// Returns the process's exit status. Throws InputError before any work, or MachineError.
ExitStatus run_session(campaign::Session& session, const SessionOptions& options,
                       campaign::RunOptions run_options, proto::Transport& workers);

ExitStatus exit_status_of(const campaign::Campaign& campaign);

/// Text goes to standard output, unless that is reserved for JSON. Throws InputError.
report::NoticeWriter make_notice_writer(const SessionOptions& options);

/// Returns what the watchdog prints if it has to end a campaign that does not stop in time.
watchdog::ExitMessage campaign_exit_message(const SessionOptions& options,
                                            const std::optional<std::string>& result_file);

}  // namespace assay::cli
