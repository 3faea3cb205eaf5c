#pragma once

#include "kernel/job.h"
#include "kernel/simulation/trace/run_trace.h"
#include "kernel/support/stopwatch.h"
#include "report/files/output_kinds.h"
#include "report/html/html.h"

/// What each kind of job has to say beyond its records: prose, charts, exported files and advice on flags.
/// Each kind implements this interface in its own folder of report/, and the reports of a campaign use only
/// this.
namespace assay::report {

/// The progress of all jobs of a campaign that count in the same unit as the job that is being worked on.
struct ProgressSnapshot {
  std::string job_name;
  JobProgress progress;
  std::uint64_t done_at_start = 0;  ///< What was done before this start of the campaign.
  Seconds elapsed{0};
  std::optional<Seconds> time_limit;
};

/// What to tell a user whose job has stopped before its end.
struct ResumeAdvice {
  // The command that resumes the campaign is printed after either of these two.
  std::string_view if_interrupted = "stopped early. To go on";
  std::string_view if_over_budget = "the memory is spent. To go on, give more --memory to";
  /// For a job that is over budget and has no result file to resume. It is empty if the results say enough.
  std::string_view if_not_stored;
};

/// The options that are needed to reproduce a job's results, in addition to the campaign's original command.
struct ReproductionOptions {
  bool depends_on_seed = false;
  std::string extension;  ///< The flags of an `assay resume` that tightened the goal, each after a space.
  std::string budget;     ///< The flags of the last budget, each after a space.
};

/// The option that names an exported file: --csv, --vcd, --dot or --out.
enum class ExportFormat : std::uint8_t { Csv, Vcd, Dot, Suite };

struct ExportedFile {
  ExportFormat format;
  std::string subject;  ///< For example, "the run for no_deadlock".
  std::function<void(const trace::TextSink&)> write;
  bool is_complete = true;  ///< An incomplete export may be printed, but is not saved.
};
using ExportVisitor = std::function<void(const ExportedFile&)>;

/// What --csv saves.
struct CsvExport {
  const OutputKind& kind;
  std::string_view noun;
};

/// Produces the text and the figures for one job. The job must outlive its presenter.
class JobPresenter {
 public:
  virtual ~JobPresenter() = default;

  /// The results for the terminal. A table is cut after `row_limit` rows.
  virtual std::string format_results(std::size_t row_limit) const = 0;
  /// Whether the first line of `format_results` is a title, which can share its line with the job's name.
  virtual bool has_title_line() const { return false; }
  /// Errors, faults and violations, for standard error. `simulate` is the command that replays the job's runs
  /// from its result file, if it has one.
  virtual std::string format_diagnostics(const std::optional<std::string>& /*simulate*/) const { return {}; }
  /// Warnings that are known before the job runs.
  virtual std::string format_warnings() const { return {}; }

  /// The job's part of the HTML page.
  virtual Html page_section(const std::string& simulate) const = 0;
  virtual ReproductionOptions reproduction_options() const { return {}; }

  virtual void for_each_export(const ExportVisitor& /*visit*/) const {}
  virtual CsvExport csv_export() const { return {outputs::counterexample, "counterexample"}; }

  virtual bool has_work_left() const = 0;
  /// The progress line while this job is being worked on.
  virtual std::string format_progress(const ProgressSnapshot& snapshot) const = 0;
  /// A warning that `expected` units would take days, if the user can do something about that.
  virtual std::optional<std::string> warn_of_long_wait(double /*expected*/, Seconds /*left*/) const {
    return std::nullopt;
  }
  virtual ResumeAdvice resume_advice() const { return {}; }
};

/// A notice for the page of a job that looks only at some of the runs. It is empty without assumptions.
Html list_assumptions(const std::vector<std::string>& assumptions);

}  // namespace assay::report
