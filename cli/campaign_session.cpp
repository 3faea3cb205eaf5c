#include "cli/campaign_session.h"

#include <fmt/format.h>

#include <algorithm>

#include "cli/check_options.h"
#include "cli/progress_line.h"
#include "cluster/launcher.h"
#include "cluster/signals.h"
#include "coordinator/run_campaign.h"
#include "kernel/requirements/testgen/testgen_job.h"
#include "kernel/smc/check_job.h"
#include "kernel/support/shell.h"
#include "kernel/tesl/tesl_job.h"
#include "kernel/verify/jobs/leaf_job.h"
#include "report/campaign_exports.h"
#include "report/text/number_format.h"

namespace assay::cli {
namespace {

using coordinator::CampaignState;

constexpr unsigned max_threads = 4096;
/// A campaign that has run for longer gets a result file, whether one was asked for or not.
constexpr Seconds max_time_without_result_file{10};

bool any_check_job(const Campaign& campaign, bool (*test)(const smc::CheckJob&)) {
  return std::ranges::any_of(campaign.jobs, [&](const coordinator::NamedJob& named) {
    const auto* check = dynamic_cast<smc::CheckJob*>(named.job.get());
    return check != nullptr && test(*check);
  });
}

bool is_endless(const smc::CheckJob& job) { return !job.precision().half_width && !job.precision().runs; }
bool may_be_endless(const smc::CheckJob& job) {
  return job.precision().relative && !job.precision().runs && !job.request().methods.is_rare &&
         !std::ranges::all_of(job.query_set().properties(), &frontends::Property::is_long_run);
}

/// A search that was cut short begins again, and so do narrow levels.
bool has_resumable_work(const coordinator::NamedJob& named) {
  if (const auto* tesl = dynamic_cast<tesl::TeslJob*>(named.job.get())) return tesl->has_wide_levels();
  if (dynamic_cast<testgen::TestgenJob*>(named.job.get()) != nullptr) return named.job->progress().done > 0;
  const auto* leaves = dynamic_cast<verify::LeafJob*>(named.job.get());
  return leaves == nullptr || leaves->has_reusable_results();
}

}  // namespace

watchdog::ExitMessage campaign_exit_message(const SessionOptions& options,
                                            const std::optional<std::string>& result_file) {
  return {options.json ? report::format_interrupted_json(result_file) : "",
          result_file
              ? "stopped in the middle of a step; all finished work is stored. To go on:\n  assay resume " +
                    shell_quote(*result_file)
              : "stopped early, with no answer; no result file has been changed"};
}

CampaignSession::CampaignSession(const SessionOptions& options, Stopwatch since_start)
    : options_(options), stopwatch_(since_start) {
  if (options.threads) threads_ = static_cast<unsigned>(options.threads->as_integer(1, max_threads));
  if (options.time_limit) time_limit_ = options.time_limit->as_duration();
  if (options.pause_at) pause_at_ = Seconds{options.pause_at->as_real(0, ir::infinity)};
}

std::optional<proto::Interruption> CampaignSession::interruption() const {
  if (time_limit_ && stopwatch_.elapsed() > *time_limit_) return proto::Interruption::Stop;
  if (pause_at_ && std::chrono::system_clock::now().time_since_epoch() > *pause_at_)
    return proto::Interruption::Pause;
  return cluster::caught_signal();
}

ExitStatus CampaignSession::start(const CampaignSpec& spec, const OutputOptions& output, bool wants_file,
                                  const std::string& command_line, proto::Transport& workers) const {
  std::optional<storage::CampaignStore> store;
  if (output.file) store.emplace(*output.file);
  OpenedCampaign opened = open_campaign(spec, output);
  if (!store && wants_file) {
    // The name stands for the campaign, so the same command with the same seed finds its file again.
    store.emplace(opened.file);
    if (storage::exists(opened.file)) opened = open_campaign(spec, {opened.file, output.force});
    note(fmt::format("results go to {}", opened.file));
  }
  if (opened.is_edited) {
    note(fmt::format("{} holds an earlier draft, so only what has changed is redone", opened.file));
    opened.campaign.command = command_line;
  } else if (opened.is_resumed) {
    note(fmt::format("{} holds this campaign, so it is resumed", opened.file));
  } else {
    opened.campaign.command = command_line;
    [[maybe_unused]] const report::CampaignExports checked(opened.campaign, options_.exports,
                                                           spec.inputs);  // Before anything is lost.
    if (store) store->discard_journal();
  }
  back_up_damaged_file(opened);
  return run_and_report(opened.campaign, opened.file, store ? &*store : nullptr, workers, spec.inputs);
}

ExitStatus CampaignSession::run_and_report(Campaign& campaign, const std::string& file,
                                           storage::CampaignStore* store, proto::Transport& workers,
                                           StringList inputs) const {
  inputs.insert(inputs.end(), {file, file + ".journal"});
  report::CampaignExports exports(campaign, options_.exports, std::move(inputs));
  if (const auto advice = cluster::pinning_advice(threads_)) warn(*advice);
  if (!time_limit_ && any_check_job(campaign, is_endless))
    warn("this campaign has no goal, and samples until it is stopped");
  if (!time_limit_ && any_check_job(campaign, may_be_endless))
    warn("--relative never ends if a value is 0; --runs or --time-limit sets a budget");
  print_to_stderr(report::format_warnings(campaign));
  report::NoticeWriter printer = make_notice_writer(options_);

  LazyResultFile result(campaign, file, store);
  const std::optional<std::string> failure = run(campaign, result, printer, workers);

  watchdog::set_triggers(watchdog::Triggers::None);
  const ExitStatus status = exit_status(campaign);
  const bool can_resume = status == ExitStatus::Interrupted && campaign.state != CampaignState::Complete;
  if (stopwatch_.elapsed() > max_time_without_result_file ||
      (can_resume && std::ranges::any_of(campaign.jobs, has_resumable_work)))
    result.create();
  // Before anything is printed, since that fails if the reader of a pipe has gone.
  const bool has_exported = exports.write();
  if (!has_exported) result.create();
  const std::optional<std::string>& stored = result.name();

  watchdog::set_exit_message({.message = stored ? "stopped while printing; the results are in " + *stored
                                                : "stopped while printing"});
  watchdog::set_triggers(watchdog::Triggers::Signals);  // The time limit cuts no answer short.
  if (printer.write_new(campaign)) flush_output();
  if (campaign.state != CampaignState::Failed) print_results(campaign, failure ? std::nullopt : stored);
  print_to_stderr(report::format_diagnostics(campaign, stored));
  print_to_stderr(exports.messages());
  if (failure) throw MachineError(*failure);
  if (stored && can_resume) note(report::format_resume_hint(campaign, resume_command(campaign, *stored)));
  if (!stored && !interruption()) {
    if (const std::optional<std::string> hint = report::format_budget_hint(campaign)) note(*hint);
  }
  if (stored && !has_exported)
    note("the results are kept. To write them:\n  " + resume_command(campaign, *stored));
  const ExitStatus exit = has_exported ? status : ExitStatus::MachineFailed;
  watchdog::set_exit_message({.status = exit});
  watchdog::set_triggers(watchdog::Triggers::SignalsAndTimeLimit);  // Freeing a large campaign takes time.
  return exit;
}

std::optional<std::string> CampaignSession::run(Campaign& campaign, LazyResultFile& result,
                                                report::NoticeWriter& printer,
                                                proto::Transport& workers) const try {
  ProgressLine progress(campaign, time_limit_);
  watchdog::set_exit_message(campaign_exit_message(options_, result.name()));
  const auto check_for_interruption = [&] {
    const std::optional<proto::Interruption> reason = interruption();
    if (reason)
      watchdog::set_triggers(watchdog::Triggers::None);  // Storing is next, and must not be cut short.
    return reason;
  };
  const auto store_if_long = [&] {
    if (stopwatch_.elapsed() > max_time_without_result_file && result.create()) {
      progress.print_note("results go to " + *result.name());
      watchdog::set_exit_message(campaign_exit_message(options_, result.name()));
    }
    return result.store();
  };
  for (const coordinator::NamedJob& named : campaign.jobs) {
    if (auto* tesl = dynamic_cast<tesl::TeslJob*>(named.job.get()))
      tesl->set_stop_condition([this] { return interruption().has_value(); });
  }
  run_campaign(campaign, workers, result.store(),
               {threads_, check_for_interruption,
                [&] {
                  if (printer.write_new(campaign)) flush_output();
                  progress.update();
                },
                [](const std::string& failure) { warn(failure + "; it gets no more work"); }, store_if_long});
  return std::nullopt;
} catch (const MachineError& error) {
  std::string failure = error.what();
  if (result.name() && storage::exists(*result.name()))
    failure += "\n  once that is mended, go on with: " + resume_command(campaign, *result.name());
  if (campaign.state == CampaignState::Running || campaign.state == CampaignState::Failed)
    throw MachineError(failure);
  return failure;
}

void CampaignSession::print_results(const Campaign& campaign,
                                    const std::optional<std::string>& stored) const {
  if (options_.json) {
    report::write_json(campaign, stored, std::nullopt, print);
  } else if (options_.exports.prints_csv) {
    print(report::format_csv_export(campaign));
  } else {
    print(report::format_results(campaign, stored.has_value()));
    print(fmt::format("Took {}{}.\n", report::to_string(Seconds{campaign.timing.wall_seconds}),
                      stored ? "; stored in " + *stored : ""));
  }
  flush_output();
}

std::string CampaignSession::resume_command(const Campaign& campaign, const std::string& file) const {
  StringList words{"assay", "resume", file};
  if (options_.time_limit && any_check_job(campaign, is_endless))
    words.insert(words.end(), {"--time-limit", options_.time_limit->text});
  std::ranges::copy(report::resume_arguments(options_.exports), std::back_inserter(words));
  return shell_join(words);
}

}  // namespace assay::cli
