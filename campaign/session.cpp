#include "campaign/session.h"

#include <algorithm>
#include <utility>

#include "campaign/option_validation.h"
#include "coordinator/campaign_snapshot.h"
#include "coordinator/run_campaign.h"
#include "kernel/support/errors.h"
#include "kernel/support/file_names.h"
#include "kernel/support/option.h"

namespace assay::campaign {
namespace {

using coordinator::CampaignState;

constexpr Seconds max_time_without_result_file{10};

std::unique_ptr<storage::CampaignStore> lock_store(const std::optional<std::string>& file,
                                                   MessageSink& messages) {
  const auto on_waiting = [&] {
    messages.note(fmt::format(
        "{} is locked by a process that gives no sign of life; waiting for the lock to be released", *file));
  };
  return file ? std::make_unique<storage::CampaignStore>(*file, on_waiting) : nullptr;
}

bool has_job_that_ends(const Campaign& campaign, Termination termination) {
  return std::ranges::any_of(campaign.jobs, [&](const coordinator::NamedJob& named) {
    return named.job->termination() == termination;
  });
}

bool has_work_to_resume(const Campaign& campaign) {
  return campaign.state != CampaignState::Complete && campaign.state != CampaignState::Failed &&
         std::ranges::any_of(campaign.jobs, [](const coordinator::NamedJob& named) {
           return named.job->has_reusable_work();
         });
}

void validate(const RunOptions& options) {
  if (options.threads != 0) require_within(Option::Threads, std::optional(options.threads), valid::threads);
  if (const std::optional<Seconds> limit = options.interruptions.time_limit)
    require_within(Option::TimeLimit, std::optional(limit->count()), valid::positive);
}

}  // namespace

Session::Session(const CampaignSpec& spec, const ResultFileOptions& output, const std::string& command,
                 MessageSink& messages, Storing storing)
    : messages_(messages),
      store_(lock_store(output.file, messages)),
      opened_(open_campaign(spec, output, messages)),
      inputs_(spec.inputs) {
  if (!store_ && (spec.needs_result_file || storing == Storing::AtOnce)) {
    // The default name has the campaign's fingerprint, so the same command with the same seed finds its file
    // again.
    store_ = lock_store(opened_.file, messages);
    if (storage::exists(opened_.file)) opened_ = open_campaign(spec, {opened_.file, output.force}, messages);
    messages.note(fmt::format("results go to {}", opened_.file));
  }
  if (opened_.is_edited) {
    messages.note(fmt::format("{} holds an earlier draft, so only what has changed is redone", opened_.file));
  } else if (opened_.is_resumed) {
    messages.note(fmt::format("{} holds this campaign, so it is resumed", opened_.file));
  }
  if (opened_.is_edited || !opened_.is_resumed) opened_.campaign.command = command;
}

Session::Session(const std::string& file, const CampaignExtension& extension, MessageSink& messages)
    : messages_(messages), store_(lock_store(file, messages)), opened_(open_result_file(file, messages)) {
  extend_campaign(opened_.campaign, extension, messages);
}

StringList Session::protected_files() const {
  StringList files = inputs_;
  files.insert(files.end(), {opened_.file, opened_.file + ".journal"});
  return files;
}

SessionEnd Session::run(proto::Transport& workers, const RunOptions& options) {
  validate(options);
  SessionEnd end;
  try {
    work_and_store(workers, options);
  } catch (const MachineError& error) {
    if (campaign().state == CampaignState::Running || campaign().state == CampaignState::Failed) throw;
    options.events.on_stopping();
    end.storage_error = error.what();
  }
  end.has_exported = options.export_results();
  if (!end.has_exported) create_result_file();
  return end;
}

void Session::work_and_store(proto::Transport& workers, const RunOptions& options) {
  const InterruptionSource& interruptions = options.interruptions;
  const SessionEvents& events = options.events;
  if (store_) prepare_store(*store_, opened_, messages_);
  if (!interruptions.time_limit) warn_if_endless();
  // A job keeps its stop condition and may poll it after this call, so the lambda captures a copy.
  for (const coordinator::NamedJob& named : opened_.campaign.jobs)
    named.job->set_stop_condition([interruptions] { return interruptions.poll().has_value(); });

  const auto is_long = [&] { return interruptions.since_start.elapsed() > max_time_without_result_file; };
  coordinator::run_campaign(opened_.campaign, workers, store_.get(),
                            {.threads = options.threads,
                             .interruption =
                                 [&] {
                                   const std::optional<proto::Interruption> reason = interruptions.poll();
                                   if (reason) events.on_stopping();
                                   return reason;
                                 },
                             .on_progress = events.on_progress,
                             .on_warning = [&](const std::string& warning) { messages_.warn(warning); },
                             .late_store =
                                 [&] {
                                   if (is_long() && create_result_file()) events.on_result_file(opened_.file);
                                   return store_.get();
                                 }});
  events.on_stopping();
  if (is_long() || has_work_to_resume(opened_.campaign)) create_result_file();
}

void Session::warn_if_endless() const {
  if (is_endless(campaign())) messages_.warn("this campaign has no goal, and samples until it is stopped");
  if (has_job_that_ends(campaign(), Termination::UnlessZero))
    messages_.warn(fmt::format("{} never ends if a value is 0; {} or {} sets a budget", Option::Relative,
                               Option::Runs, Option::TimeLimit));
}

bool Session::create_result_file() {
  if (store_ || std::exchange(has_tried_to_create_, true)) return false;
  const std::filesystem::path wanted = opened_.file;
  std::string reason;
  for (const bool is_here : {true, false}) {
    try {
      create_under_free_name(is_here ? wanted : std::filesystem::temp_directory_path() / wanted);
      return true;
    } catch (const std::exception& error) {
      if (is_here) reason = error.what();
    }
  }
  messages_.warn("the campaign cannot be kept for resuming:\n" + reason);
  return false;
}

void Session::create_under_free_name(const std::filesystem::path& wanted) {
  for (int number = 1; !store_; ++number) {
    const std::string name = numbered_name(wanted, number);
    if (std::filesystem::exists(name) || storage::exists(name) || storage::is_being_written(name)) continue;
    std::unique_ptr<storage::CampaignStore> store = lock_store(name, messages_);
    if (storage::exists(name)) continue;  // The same command was started twice, and the other came first.
    store->close(coordinator::take_snapshot(opened_.campaign));
    store_ = std::move(store);
    opened_.file = name;
  }
}

bool is_endless(const Campaign& campaign) { return has_job_that_ends(campaign, Termination::Never); }

}  // namespace assay::campaign
