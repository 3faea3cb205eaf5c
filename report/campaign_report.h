#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>

#include "coordinator/campaign.h"
#include "coordinator/cost_forecast.h"
#include "report/text/status_rows.h"

/// All that the commands print about a campaign, whatever the kinds of its jobs. Nothing here prints: each
/// function returns its text or writes it to a sink.
namespace assay::report {

/// Writes the output of --json, in pieces. The fields of each job come from Job::json_fields. Programs rely
/// on this output, so fields may be added but never changed. docs/reference/json.md describes them.
void write_json(const coordinator::Campaign& campaign, const std::optional<std::string>& result_file,
                const std::optional<campaign::CampaignStatus>& status,
                const std::function<void(std::string_view)>& sink);
/// The output of --json for a process that is ended before it can report its results.
std::string format_interrupted_json(const std::optional<std::string>& result_file);

/// The results of all jobs, for the terminal. Long tables are cut if a result file holds the rest.
std::string format_results(const coordinator::Campaign& campaign, bool is_stored);
/// What --csv would save, for printing. It includes the tests of an unfinished suite.
std::string format_csv_export(const coordinator::Campaign& campaign);
/// Errors, faults and violations, for standard error. With a result file, the hints replay runs from it.
std::string format_diagnostics(const coordinator::Campaign& campaign,
                               const std::optional<std::string>& result_file);
/// The warnings that are known before the campaign runs, for standard error.
std::string format_warnings(const coordinator::Campaign& campaign);

/// Says why an unfinished campaign has stopped, and that `resume_command` continues it.
std::string format_resume_hint(const coordinator::Campaign& campaign, const std::string& resume_command);
/// Advice for a campaign that has spent a budget and has no result file, if there is any to give.
std::optional<std::string> format_budget_hint(const coordinator::Campaign& campaign);

// The output of `assay run --dry-run`. There is one forecast for each job.
std::string format_forecasts(const coordinator::Campaign& campaign,
                             std::span<const coordinator::CostForecast> forecasts);
std::string format_forecasts_json(const coordinator::Campaign& campaign,
                                  std::span<const coordinator::CostForecast> forecasts);

struct ProgressSnapshot;

/// The text of the progress line during one start of a campaign. It describes the first job that has work
/// left. `elapsed` is always the time since this object was made.
class ProgressText {
 public:
  ProgressText(const coordinator::Campaign& campaign, std::optional<Seconds> time_limit);

  std::string format_line(Seconds elapsed) const;
  /// Measures the rate of progress, and returns a warning the first time that the goal seems days away.
  std::optional<std::string> check_time_left(Seconds elapsed);

 private:
  struct RateBaseline {
    ProgressUnit unit;
    Seconds elapsed;
    std::uint64_t done;
  };

  /// Returns null if no job has work left.
  const coordinator::NamedJob* current_job() const;
  ProgressSnapshot take_snapshot(const coordinator::NamedJob& current, Seconds elapsed) const;

  const coordinator::Campaign& campaign_;
  std::optional<Seconds> time_limit_;
  std::vector<std::uint64_t> done_at_start_;  // Indexed by job.
  std::optional<RateBaseline> baseline_;
  bool has_warned_ = false;
};

}  // namespace assay::report
