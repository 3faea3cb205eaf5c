// The JSON fields of a campaign as a whole. Those of a job are in the *_result.cpp of its feature, such as
// kernel/smc/check_result.cpp.

#include <cmath>

#include "campaign/outdated_results.h"
#include "kernel/support/syntax/json.h"
#include "report/campaign_report.h"

namespace assay::report {
namespace {

using coordinator::Campaign;
using coordinator::NamedJob;

FieldList named_job_records(const Campaign& campaign) {
  FieldList jobs;
  for (const auto& [name, job] : campaign.jobs) {
    Record fields{{"name", name}, {"kind", job->kind()}, {"status", name_of(job->summary().completion)}};
    fields.update(job->json_fields());
    jobs.emplace_back(std::move(fields));
  }
  return jobs;
}

Record status_fields(const Campaign& campaign, const campaign::CampaignStatus& status) {
  FieldList ranks;
  for (const coordinator::WorkerRecord& worker : campaign.workers) {
    ranks.emplace_back(Record{{"rank", ranks.size()},
                              {"threads", worker.threads},
                              {"runs", worker.units},
                              {"runs_per_second", null_if_infinite(worker.throughput())}});
  }
  const Record progress{
      {"done", status.progress.done},
      {"kept", campaign.total_kept_work()},
      {"expected", status.progress.expected},
      {"seconds_left", status.time_left ? null_if_infinite(status.time_left->count()) : std::nullopt}};
  return {{"state", status.state},
          {"command", campaign.command},
          {"progress", progress},
          {"ranks", std::move(ranks)}};
}

FieldList simulator_records(const coordinator::CampaignTiming& timing) {
  FieldList simulators;
  for (const auto& [name, seconds] : timing.simulator_seconds)
    simulators.emplace_back(Record{{"name", name}, {"seconds", seconds}});
  return simulators;
}

}  // namespace

void write_json(const Campaign& campaign, const std::optional<std::string>& result_file,
                const std::optional<campaign::CampaignStatus>& status,
                const std::function<void(std::string_view)>& sink) {
  const bool is_complete = campaign.state == coordinator::CampaignState::Complete;
  Record fields{{"status", name_of(is_complete ? Completion::Complete : Completion::Interrupted)},
                {"seed", campaign.seed}};
  // Only the jobs of a campaign file have names. A job without a name is alone, and has its fields at the
  // top.
  const NamedJob& first = campaign.jobs.front();
  if (first.name.empty()) {
    fields.update(first.job->json_fields());
  } else {
    fields.add("jobs", named_job_records(campaign));
  }
  fields.add("file", result_file);
  fields.add("outdated", campaign::why_outdated(campaign));
  fields.add("timing", Record{{"compile_seconds", campaign.timing.compile_seconds},
                              {"wall_seconds", campaign.timing.wall_seconds},
                              {"cpu_seconds", campaign.timing.cpu_seconds},
                              {"simulators", simulator_records(campaign.timing)}});
  if (status) fields.update(status_fields(campaign, *status));
  if (first.name.empty()) fields.update(first.job->long_json_fields());
  syntax::write_json(fields, 2, sink);
}

std::string format_interrupted_json(const std::optional<std::string>& result_file) {
  return syntax::format_json({{"status", name_of(Completion::Interrupted)}, {"file", result_file}});
}

std::string format_forecasts_json(const Campaign& campaign,
                                  std::span<const coordinator::CostForecast> forecasts) {
  FieldList jobs;
  for (std::size_t i = 0; i < forecasts.size(); ++i) {
    const auto& [name, job] = campaign.jobs[i];
    const auto& [units, core_time] = forecasts[i];
    jobs.emplace_back(
        Record{{"name", name},
               {"kind", job->kind()},
               {"model", job->sources().front()->name},
               {"result_count", job->summary().result_count},
               {"runs", units ? FieldValue(std::llround(*units)) : FieldValue()},
               {"core_hours", core_time ? null_if_infinite(core_time->count() / 3600) : std::nullopt}});
  }
  return syntax::format_json({{"status", name_of(Completion::Complete)}, {"jobs", std::move(jobs)}});
}

}  // namespace assay::report
