// The parts of campaign_report.h that are prose for the terminal.

#include <fmt/format.h>

#include <algorithm>

#include "report/campaign_report.h"
#include "report/presenters.h"
#include "report/text/number_format.h"

namespace assay::report {
namespace {

using coordinator::Campaign;
using coordinator::NamedJob;

constexpr std::size_t max_table_rows = 60;

/// Returns null if there is none.
const NamedJob* first_job_over_budget(const Campaign& campaign) {
  const auto found = std::ranges::find(campaign.jobs, JobStatus::OutOfBudget,
                                       [](const NamedJob& named) { return named.job->status(); });
  return found != campaign.jobs.end() ? &*found : nullptr;
}

}  // namespace

std::string format_results(const Campaign& campaign, bool is_stored) {
  std::string text;
  for (const NamedJob& named : campaign.jobs) {
    const std::unique_ptr<JobPresenter> presenter = presenter_of(named);
    if (!text.empty()) text += '\n';
    if (!named.name.empty())
      text += fmt::format("Job {}:{}", named.name, presenter->has_title_line() ? ' ' : '\n');
    text += presenter->format_results(is_stored ? max_table_rows : SIZE_MAX);
  }
  return text;
}

std::string format_csv_export(const Campaign& campaign) {
  std::string text;
  for (const NamedJob& named : campaign.jobs) {
    presenter_of(named)->for_each_export([&](const ExportedFile& file) {
      if (file.format == ExportFormat::Csv) file.write([&](std::string_view piece) { text += piece; });
    });
  }
  return text;
}

std::string format_diagnostics(const Campaign& campaign, const std::optional<std::string>& result_file) {
  std::string text;
  for (const NamedJob& named : campaign.jobs) {
    text += presenter_of(named)->format_diagnostics(
        result_file ? std::optional(simulate_command(named, *result_file)) : std::nullopt);
  }
  return text;
}

std::string format_warnings(const Campaign& campaign) {
  std::string text;
  for (const NamedJob& named : campaign.jobs) text += presenter_of(named)->format_warnings();
  return text;
}

std::string format_resume_hint(const Campaign& campaign, const std::string& resume_command) {
  if (const NamedJob* over_budget = first_job_over_budget(campaign))
    return fmt::format("{}:\n  {}", presenter_of(*over_budget)->resume_advice().if_over_budget,
                       resume_command);
  const auto unfinished = std::ranges::find_if(
      campaign.jobs, [](const NamedJob& named) { return presenter_of(named)->has_work_left(); });
  const NamedJob& cause = unfinished != campaign.jobs.end() ? *unfinished : campaign.jobs.front();
  return fmt::format("{}:\n  {}", presenter_of(cause)->resume_advice().if_interrupted, resume_command);
}

std::optional<std::string> format_budget_hint(const Campaign& campaign) {
  const NamedJob* over_budget = first_job_over_budget(campaign);
  if (over_budget == nullptr) return std::nullopt;
  return null_if_empty(std::string(presenter_of(*over_budget)->resume_advice().if_not_stored));
}

std::string format_forecasts(const Campaign& campaign, std::span<const coordinator::CostForecast> forecasts) {
  std::vector<TextRow> rows{{"job", "kind", "model", "results", "runs", "core-hours"}};
  Seconds total{0};
  bool is_open_ended = false;
  for (std::size_t i = 0; i < forecasts.size(); ++i) {
    const coordinator::NamedJob& named = campaign.jobs[i];
    const auto& [units, core_time] = forecasts[i];
    rows.push_back({named.name, named.job->kind(), named.job->sources().front()->name,
                    std::to_string(named.job->summary().result_count),
                    units ? fmt::format("{:.0f}", *units) : "unknown",
                    core_time ? fmt::format("{:.3g}", core_time->count() / 3600) : "unknown"});
    total += core_time.value_or(Seconds{0});
    is_open_ended = is_open_ended || !units;
  }
  return fmt::format("{}\nAbout {:.3g} core-hours ({} on one core like this one), from a short trial{}.\n",
                     format_table(rows), total.count() / 3600, format_duration(total),
                     is_open_ended ? ", and more for the jobs with no end in sight" : "");
}

}  // namespace assay::report
