#include "cli/session_runner.h"

#include <fmt/format.h>

#include <algorithm>

#include "cli/progress_line.h"
#include "cluster/launcher.h"
#include "cluster/signals.h"
#include "kernel/support/shell.h"
#include "report/campaign_exports.h"
#include "report/text/number_format.h"

namespace assay::cli {
namespace {

using campaign::Campaign;
using campaign::Session;

/// Looking for notes to print visits every job, which is too slow to do for each message of a large campaign.
constexpr Seconds update_interval{0.01};

/// Returns the command that continues the campaign and writes the same exports.
std::string resume_command(const Session& session, const SessionOptions& options) {
  StringList words{"assay", "resume", session.result_file().value()};
  if (options.time_limit && campaign::is_endless(session.campaign()))
    words.insert(words.end(), {"--time-limit", options.time_limit->text});
  std::ranges::copy(report::resume_arguments(options.exports), std::back_inserter(words));
  return shell_join(words);
}

std::string with_resume_hint(const std::string& error, const Session& session,
                             const SessionOptions& options) {
  const std::optional<std::string> file = session.result_file();
  if (!file || !storage::exists(*file)) return error;
  return error + "\n  once that is mended, go on with: " + resume_command(session, options);
}

campaign::SessionEnd run_with_progress(Session& session, const SessionOptions& options,
                                       campaign::RunOptions run_options, report::NoticeWriter& notices,
                                       proto::Transport& workers) try {
  ProgressLine progress(session.campaign(), run_options.interruptions.time_limit);
  watchdog::set_exit_message(campaign_exit_message(options, session.result_file()));
  Stopwatch since_update;
  run_options.events.on_progress = [&] {
    if (since_update.elapsed() < update_interval) return;
    since_update = {};
    if (notices.write_new(session.campaign())) flush_output();
    progress.update();
  };
  run_options.events.on_result_file = [&](const std::string& file) {
    progress.print_note("results go to " + file);
    watchdog::set_exit_message(campaign_exit_message(options, file));
  };
  run_options.events.on_stopping = [] { watchdog::set_triggers(watchdog::Triggers::None); };
  return session.run(workers, run_options);
} catch (const MachineError& error) {
  throw MachineError(with_resume_hint(error.what(), session, options));
}

void print_results(const Campaign& campaign, const SessionOptions& options,
                   const std::optional<std::string>& result_file) {
  if (campaign.timing.was_compilation_denied)
    warn(
        "the system does not allow executable memory, so the model was interpreted, which is many times "
        "slower");
  if (options.json) {
    report::write_json(campaign, result_file, std::nullopt, print);
  } else if (options.exports.prints_csv) {
    print(report::format_csv_export(campaign));
  } else {
    print(report::format_results(campaign, result_file.has_value()));
    print(fmt::format("Took {}{}.\n", format_duration(Seconds{campaign.timing.wall_seconds}),
                      result_file ? "; stored in " + *result_file : ""));
  }
  flush_output();
}

void print_how_to_go_on(const Session& session, const SessionOptions& options, bool was_interrupted) {
  const Campaign& campaign = session.campaign();
  if (campaign::outcome_of(campaign) != campaign::CampaignOutcome::Unfinished) return;
  if (session.result_file()) {
    note(report::format_resume_hint(campaign, resume_command(session, options)));
  } else if (was_interrupted) {
    note("stopped early, before there was any work to keep");
  } else if (const auto hint = report::format_budget_hint(campaign)) {
    note(*hint);
  }
}

}  // namespace

campaign::RunOptions make_run_options(const SessionOptions& options) {
  campaign::RunOptions run_options{.interruptions = {.external = cluster::caught_signal}};
  if (options.threads) run_options.threads = options.threads->within(valid::threads);
  if (options.time_limit) run_options.interruptions.time_limit = options.time_limit->as_duration();
  if (options.pause_at)
    run_options.interruptions.pause_at = Seconds{options.pause_at->within(valid::positive)};
  return run_options;
}

ExitStatus run_session(Session& session, const SessionOptions& options, campaign::RunOptions run_options,
                       proto::Transport& workers) {
  const Campaign& campaign = session.campaign();
  // Both constructors check their files now, before the session writes or replaces anything.
  report::CampaignExports exports(campaign, options.exports, session.protected_files());
  report::NoticeWriter notices = make_notice_writer(options);
  if (const auto advice = cluster::pinning_advice(run_options.threads)) warn(*advice);
  print_to_stderr(report::format_warnings(campaign));

  const campaign::InterruptionSource interruptions = run_options.interruptions;
  // Files are written before anything is printed, since printing fails if the reader of a pipe has gone.
  run_options.export_results = [&] { return exports.write(); };
  const auto [storage_error, has_exported] =
      run_with_progress(session, options, std::move(run_options), notices, workers);
  const std::optional<std::string> file = session.result_file();

  watchdog::set_exit_message(
      {.message = file ? "stopped while printing; the results are in " + *file : "stopped while printing"});
  watchdog::set_triggers(watchdog::Triggers::Signals);  // The time limit must not cut an answer short.
  if (notices.write_new(campaign)) flush_output();
  if (campaign.state != coordinator::CampaignState::Failed)
    print_results(campaign, options, storage_error ? std::nullopt : file);
  print_to_stderr(report::format_diagnostics(campaign, file));
  print_to_stderr(exports.messages());
  if (storage_error) throw MachineError(with_resume_hint(*storage_error, session, options));
  print_how_to_go_on(session, options, interruptions.poll().has_value());
  if (file && !has_exported)
    note("the results are kept. To write them:\n  " + resume_command(session, options));

  const ExitStatus status = has_exported ? exit_status_of(campaign) : ExitStatus::MachineFailed;
  watchdog::set_exit_message({.status = status});
  watchdog::set_triggers(watchdog::Triggers::SignalsAndTimeLimit);  // Freeing a large campaign takes time.
  return status;
}

ExitStatus exit_status_of(const Campaign& campaign) {
  using enum campaign::CampaignOutcome;
  switch (campaign::outcome_of(campaign)) {
    case Satisfied: return ExitStatus::Done;
    case Violated: return ExitStatus::Violated;
    case Undecided:
    case Unfinished: return ExitStatus::Interrupted;
    case BadInput: return ExitStatus::BadInput;
    case Failed: return ExitStatus::MachineFailed;
  }
  unreachable();
}

report::NoticeWriter make_notice_writer(const SessionOptions& options) {
  return {options.exports, options.json ? print_to_stderr : print, print_to_stderr};
}

watchdog::ExitMessage campaign_exit_message(const SessionOptions& options,
                                            const std::optional<std::string>& result_file) {
  return {options.json ? report::format_interrupted_json(result_file) : "",
          result_file
              ? "stopped in the middle of a step; all finished work is stored. To go on:\n  assay resume " +
                    shell_quote(*result_file)
              : "stopped early, with no answer; no result file has been changed"};
}

}  // namespace assay::cli
