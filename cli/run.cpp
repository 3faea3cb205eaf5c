#include <fmt/format.h>

#include "cli/campaign_file.h"
#include "cli/campaign_session.h"
#include "cli/check_options.h"
#include "cli/commands.h"
#include "cli/leaf_options.h"
#include "cli/tesl.h"
#include "cluster/signals.h"
#include "kernel/smc/check_job.h"
#include "kernel/support/text.h"

namespace assay::cli {
namespace {

/// Makes an error say where in the campaign file it comes from.
void add_job_location(Diagnostic& diagnostic, const JobEntry& job) {
  const std::shared_ptr<const Source> source = diagnostic.span.source;
  if (!source) {
    diagnostic.span = job.span;
  } else if (source->name.starts_with("--")) {
    const std::size_t begin = diagnostic.span.begin;
    diagnostic.notes.push_back(fmt::format("at '{}'", printable(source->text.substr(begin, 40))));
    diagnostic.span = source->name == "--const" ? job.constants : job.properties;
    if (source->name == "--assume") diagnostic.span = job.span;
  } else if (source != job.span.source) {
    diagnostic.notes.push_back(fmt::format("in job '{}' at {}", job.name, format_location(job.span)));
  }
}

/// Does something for each job, and gathers the errors of all, each saying which job it is about.
void for_each_job(const CampaignFile& file, const std::function<void(std::size_t)>& action) {
  Diagnostics errors;
  for (std::size_t i = 0; i < file.jobs.size(); ++i) {
    try {
      action(i);
    } catch (const InputError& error) {
      std::vector<Diagnostic> found = error.diagnostics();
      for (Diagnostic& diagnostic : found) add_job_location(diagnostic, file.jobs[i]);
      errors.add(InputError(found));
    }
  }
  errors.throw_if_any();
}

std::unique_ptr<Job> make_job(const JobEntry& entry, std::uint64_t seed, bool has_time_limit) {
  if (entry.kind == JobKind::Verify) return cli::make_job(entry.as_verify());
  if (entry.kind == JobKind::Argue) return cli::make_job(entry.as_argue(), seed);
  if (entry.kind == JobKind::Tesl) return cli::make_job(entry.as_tesl(), 0);
  return std::make_unique<smc::CheckJob>(read_check_request(entry.options, seed, has_time_limit));
}

std::vector<coordinator::NamedJob> make_jobs(const CampaignFile& file, std::uint64_t seed,
                                             bool has_time_limit) {
  std::vector<coordinator::NamedJob> made(file.jobs.size());
  std::uint64_t results = 0;
  std::uint64_t family_size = 0;
  for_each_job(file, [&](std::size_t i) {
    made[i] = {file.jobs[i].name, make_job(file.jobs[i], seed, has_time_limit)};
    if (const auto* check = dynamic_cast<smc::CheckJob*>(made[i].job.get())) {
      results += check->query_states().size();
      family_size += check->query_set().family_size();
    }
    if (results > frontends::max_queries)
      reject(fmt::format("with this job, the campaign has more than the limit of {} results",
                         frontends::max_queries));
  });
  if (!file.family_wise) return made;
  for_each_job(file, [&](std::size_t i) {
    if (file.jobs[i].kind != JobKind::Check) return;
    smc::CheckRequest request = dynamic_cast<smc::CheckJob*>(made[i].job.get())->request();
    request.goal.family_size = family_size;
    made[i].job = std::make_unique<smc::CheckJob>(request);
  });
  return made;
}

ExitStatus dry_run(const RunCommand& command) {
  const Campaign campaign = make_campaign_spec(command).build(fresh_seed());
  std::vector<coordinator::CostForecast> forecasts;
  for (const coordinator::NamedJob& named : campaign.jobs) {
    if (cluster::caught_signal()) return ExitStatus::Interrupted;
    forecasts.push_back(coordinator::forecast_cost(*named.job));
  }
  if (command.session.json) {
    print(report::format_forecasts_json(campaign, forecasts));
  } else {
    print(report::format_forecasts(campaign, forecasts));
  }
  flush_output();
  print_to_stderr(report::format_diagnostics(campaign, std::nullopt));
  return has_errors(campaign) ? ExitStatus::BadInput : ExitStatus::Done;
}

}  // namespace

CampaignSpec make_campaign_spec(const RunCommand& command) {
  const Source source = read_source(command.file);
  const CampaignFile file = read_campaign_file(source);
  return {std::filesystem::path(command.file).stem().string(),
          {command.file},
          read_seed(command.seed ? command.seed : file.seed),
          [file, has_time_limit = command.session.time_limit.has_value()](std::uint64_t seed) {
            return make_jobs(file, seed, has_time_limit);
          },
          source};
}

ExitStatus run_campaign_file_command(const RunCommand& command, const std::string& command_line,
                                     proto::Transport& workers) {
  const CampaignSession session(command.session);
  return command.dry_run
             ? dry_run(command)
             : session.start(make_campaign_spec(command), command.output, true, command_line, workers);
}

}  // namespace assay::cli
