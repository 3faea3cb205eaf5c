#include "cli/sitting.h"

#include <fmt/format.h>

#include <algorithm>

#include "cli/answer_json.h"
#include "cli/check_options.h"
#include "cli/exports.h"
#include "cli/json.h"
#include "cli/progress_line.h"
#include "cli/suite_file.h"
#include "cli/words/figures.h"
#include "cluster/launcher.h"
#include "cluster/signals.h"
#include "coordinator/conductor.h"
#include "kernel/base/shell.h"

namespace assay::cli {
namespace {

using coordinator::State;

constexpr unsigned max_threads = 4096;
/// A campaign that has run for longer gets a result file, whether one was asked for or not.
constexpr Seconds longest_unstored{10};

bool has_job(const Campaign& campaign, bool (*test)(const jobs::CheckJob&)) {
  return std::ranges::any_of(campaign.jobs, [&](const coordinator::NamedJob& named) {
    const auto* check = as<jobs::CheckJob>(named);
    return check != nullptr && test(*check);
  });
}

bool is_endless(const jobs::CheckJob& job) { return !job.precision().half_width && !job.precision().runs; }
bool may_be_endless(const jobs::CheckJob& job) {
  return job.precision().relative && !job.precision().runs && !job.request().methods.is_rare &&
         !std::ranges::all_of(job.subject().properties(), &front::Property::is_long_run);
}

/// A search that was cut short begins again, and so do narrow levels.
bool is_worth_keeping(const coordinator::NamedJob& named) {
  if (const auto* tesl = as<jobs::TeslJob>(named)) return tesl->has_wide_levels();
  if (as<jobs::TestgenJob>(named) != nullptr) return named.job->progress().done > 0;
  const auto* leaves = as<jobs::LeafJob>(named);
  return leaves == nullptr || leaves->has_lasting_work();
}

}  // namespace

watchdog::Farewell farewell_of_campaign(const SittingOptions& options,
                                        const std::optional<std::string>& result_file) {
  const Json object{{"status", "interrupted"}, {"file", or_null(result_file)}};
  return {options.json ? text_of(object, 2) + '\n' : "",
          result_file
              ? "stopped in the middle of a step; all finished work is stored. To go on:\n  assay resume " +
                    shell_word(*result_file)
              : "stopped early, with no answer; no result file has been changed"};
}

Sitting::Sitting(const SittingOptions& options, Stopwatch since_start)
    : options_(options), stopwatch_(since_start) {
  if (options.threads) threads_ = static_cast<unsigned>(options.threads->whole(1, max_threads));
  if (options.time_limit) time_limit_ = options.time_limit->duration();
  if (options.pause_at) pause_at_ = Seconds{options.pause_at->real(0, ir::infinity)};
}

std::optional<proto::Interruption> Sitting::interruption() const {
  if (time_limit_ && stopwatch_.elapsed() > *time_limit_) return proto::Interruption::Stop;
  if (pause_at_ && std::chrono::system_clock::now().time_since_epoch() > *pause_at_)
    return proto::Interruption::Pause;
  return cluster::caught_signal();
}

Exit Sitting::start(const Blueprint& blueprint, const OutputOptions& output, bool wants_file,
                    const std::string& command_line, proto::Transport& crew) const {
  std::optional<storage::Store> store;
  if (output.file) store.emplace(*output.file);
  Opened opened = open_campaign(blueprint, output);
  if (!store && wants_file) {
    // The name stands for the campaign, so the same command with the same seed finds its file again.
    store.emplace(opened.file);
    if (storage::exists(opened.file)) opened = open_campaign(blueprint, {opened.file, output.force});
    note(fmt::format("results go to {}", opened.file));
  }
  if (opened.is_edited) {
    note(fmt::format("{} holds an earlier draft, so only what has changed is redone", opened.file));
    opened.campaign.command = command_line;
  } else if (opened.is_resumed) {
    note(fmt::format("{} holds this campaign, so it is resumed", opened.file));
  } else {
    opened.campaign.command = command_line;
    [[maybe_unused]] const Exports checked(opened.campaign, options_.exports,
                                           blueprint.inputs);  // Before anything is lost.
    if (store) store->forget();
  }
  set_damaged_file_aside(opened);
  return hold(opened.campaign, opened.file, store ? &*store : nullptr, crew, blueprint.inputs);
}

Exit Sitting::hold(Campaign& campaign, const std::string& file, storage::Store* store, proto::Transport& crew,
                   Words inputs) const {
  inputs.insert(inputs.end(), {file, file + ".journal"});
  Exports exports(campaign, options_.exports, std::move(inputs));
  if (const auto advice = cluster::pinning_advice(threads_)) warn(*advice);
  if (!time_limit_ && has_job(campaign, is_endless))
    warn("this campaign has no goal, and samples until it is stopped");
  if (!time_limit_ && has_job(campaign, may_be_endless))
    warn("--relative never ends if a value is 0; --runs or --time-limit sets a budget");
  tell_misgivings(campaign);
  Herald herald(options_);

  LazyResultFile result(campaign, file, store);
  const std::optional<std::string> failure = run(campaign, result, herald, crew);

  watchdog::set_triggers(watchdog::Triggers::None);
  const Exit status = exit_status(campaign);
  const bool can_go_on = status == Exit::Interrupted && campaign.state != State::Complete;
  if (stopwatch_.elapsed() > longest_unstored ||
      (can_go_on && std::ranges::any_of(campaign.jobs, is_worth_keeping)))
    result.create();
  // Before anything is printed, since that fails if the reader of a pipe has gone.
  const bool has_exported = exports.write();
  if (!has_exported) result.create();
  const std::optional<std::string>& stored = result.name();

  watchdog::set_farewell({.message = stored ? "stopped while printing; the results are in " + *stored
                                            : "stopped while printing"});
  watchdog::set_triggers(watchdog::Triggers::Signals);  // The time limit cuts no answer short.
  herald.follow(campaign);
  if (campaign.state != State::Failed) print_results(campaign, failure ? std::nullopt : stored);
  tell_troubles(campaign, stored);
  tell(exports.messages());
  if (failure) throw MachineError(*failure);
  if (stored && can_go_on) tell_how_to_go_on(campaign, *stored);
  if (!stored && campaign.final_state() == State::Stopped && unit_of(campaign) == "instant" &&
      !interruption())
    note("the memory is spent; --memory gives more");
  if (stored && !has_exported)
    note("the results are kept. To write them:\n  " + resume_command(campaign, *stored));
  const Exit exit = has_exported ? status : Exit::MachineFailed;
  watchdog::set_farewell({.status = exit});
  watchdog::set_triggers(watchdog::Triggers::SignalsAndTimeLimit);  // Freeing a large campaign takes time.
  return exit;
}

std::optional<std::string> Sitting::run(Campaign& campaign, LazyResultFile& result, Herald& herald,
                                        proto::Transport& crew) const try {
  ProgressLine progress(campaign, time_limit_);
  watchdog::set_farewell(farewell_of_campaign(options_, result.name()));
  const auto check_for_interruption = [&] {
    const std::optional<proto::Interruption> reason = interruption();
    if (reason)
      watchdog::set_triggers(watchdog::Triggers::None);  // Storing is next, and must not be cut short.
    return reason;
  };
  const auto store_if_long = [&] {
    if (stopwatch_.elapsed() > longest_unstored && result.create()) {
      progress.interject("results go to " + *result.name());
      watchdog::set_farewell(farewell_of_campaign(options_, result.name()));
    }
    return result.store();
  };
  for (const coordinator::NamedJob& named : campaign.jobs) {
    if (auto* tesl = as<jobs::TeslJob>(named)) tesl->stop_when([this] { return interruption().has_value(); });
  }
  conduct(campaign, crew, result.store(),
          {threads_, check_for_interruption,
           [&] {
             herald.follow(campaign);
             progress.update();
           },
           [](const std::string& failure) { warn(failure + "; it gets no more work"); }, store_if_long});
  return std::nullopt;
} catch (const MachineError& error) {
  std::string failure = error.what();
  if (result.name() && storage::exists(*result.name()))
    failure += "\n  once that is mended, go on with: " + resume_command(campaign, *result.name());
  if (campaign.state == State::Running || campaign.state == State::Failed) throw MachineError(failure);
  return failure;
}

void Sitting::print_results(const Campaign& campaign, const std::optional<std::string>& stored) const {
  if (options_.json) {
    print_json(campaign, stored);
  } else if (options_.exports.prints_csv) {
    print(suite_as_csv(as<jobs::TestgenJob>(campaign.jobs.front())->suite()));
  } else {
    print(describe_results(campaign, stored.has_value()));
    print(fmt::format("Took {}{}.\n", spell(Seconds{campaign.timing.wall_seconds}),
                      stored ? "; stored in " + *stored : ""));
  }
  flush_output();
}

std::string Sitting::resume_command(const Campaign& campaign, const std::string& file) const {
  Words words{"assay", "resume", file};
  if (options_.time_limit && has_job(campaign, is_endless))
    words.insert(words.end(), {"--time-limit", options_.time_limit->text});
  std::ranges::copy(resume_arguments(options_.exports), std::back_inserter(words));
  return shell_command(words);
}

void Sitting::tell_how_to_go_on(const Campaign& campaign, const std::string& file) const {
  const std::string command = resume_command(campaign, file);
  const bool is_over_budget = campaign.final_state() == State::Stopped;
  if (unit_of(campaign) == "instant" || unit_of(campaign) == "unit") {
    note(fmt::format(
        "{}:\n  {}",
        is_over_budget ? "the memory is spent. To go on, give more --memory to" : "stopped early. To go on",
        command));
    return;
  }
  if (!std::ranges::all_of(campaign.jobs, as<jobs::CheckJob>)) {
    note(fmt::format("{}. To go on{}:\n  {}",
                     is_over_budget ? "a budget is spent" : "stopped early; finished leaves are kept",
                     is_over_budget ? ", give more --memory, --depth or --runs to" : "", command));
    return;
  }
  note(fmt::format("{}; the bounds hold. To go on{}:\n  {}",
                   is_over_budget ? "the budget of runs is spent" : "stopped early",
                   is_over_budget ? ", give more --runs to" : "", command));
}

}  // namespace assay::cli
