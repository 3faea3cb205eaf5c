#include "report/check/check_presenter.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "report/check/check_diagnostics.h"
#include "report/check/check_text.h"
#include "report/text/number_format.h"

namespace assay::report {
namespace {

/// Users edit a scheduler, and CSV has no comment that could hold a checksum.
const OutputKind scheduler_csv{
    .noun = "scheduler", .is_own_output = [](std::string_view) { return false; }, .has_checksum_file = true};

/// For example, "40%  1.2M runs  300k/s  6.0 s left".
std::string format_sampling_progress(const ProgressSnapshot& snapshot) {
  const auto done = static_cast<double>(snapshot.progress.done);
  const std::optional<double> expected = snapshot.progress.expected;
  const double rate = (done - static_cast<double>(snapshot.done_at_start)) / snapshot.elapsed.count();
  std::string line = expected > 0.0 ? fmt::format("{}%  ", std::floor(100 * done / *expected)) : "";
  line += fmt::format("{} runs  {}/s", format_si(done), format_si(rate));

  Seconds left{expected && rate > 0 ? (*expected - done) / rate : ir::infinity};
  if (snapshot.time_limit) left = std::min(left, *snapshot.time_limit - snapshot.elapsed);
  if (std::isfinite(left.count()))
    line += fmt::format("  {} left", format_duration(std::max(left, Seconds{0})));
  return line;
}

class CheckPresenter final : public JobPresenter {
 public:
  explicit CheckPresenter(const smc::CheckJob& job) : job_(job) {}

  std::string format_results(std::size_t row_limit) const override {
    return describe_results(job_, row_limit);
  }
  bool has_title_line() const override { return true; }
  std::string format_diagnostics(const std::optional<std::string>& simulate) const override {
    return describe_diagnostics(job_, simulate);
  }

  Html page_section(const std::string& simulate) const override { return job_section(job_, simulate); }
  ReproductionOptions reproduction_options() const override {
    if (job_.precision() == job_.request().goal.precision) return {.depends_on_seed = true};
    const auto& [half_width, relative, runs] = job_.precision();
    return {.depends_on_seed = true,
            .extension =
                fmt::format("{}{}{}", half_width ? fmt::format(" --epsilon {}", *half_width) : "",
                            relative ? " --relative" : "", runs ? fmt::format(" --runs {}", *runs) : "")};
  }

  void for_each_export(const ExportVisitor& visit) const override {
    const std::optional<numeric::Solution>& solution = job_.query_states().front().solver.solution;
    if (!job_.request().saves_scheduler || !solution || solution->scheduler.empty()) return;
    const bool is_partial = solution->exploration != numeric::Exploration::Complete;
    visit({ExportFormat::Csv, is_partial ? "the scheduler for the explored states" : "the scheduler",
           [&](const trace::TextSink& write) { write(solution->scheduler); }});
  }
  CsvExport csv_export() const override {
    return job_.request().saves_scheduler ? CsvExport{scheduler_csv, "scheduler"}
                                          : JobPresenter::csv_export();
  }

  bool has_work_left() const override {
    return std::ranges::any_of(job_.query_states(), &smc::QueryState::is_open);
  }

  std::string format_progress(const ProgressSnapshot& snapshot) const override {
    const std::string current =
        (snapshot.job_name.empty() ? "" : snapshot.job_name + ": ") + describe_current_work(job_);
    if (snapshot.progress.done != snapshot.done_at_start)
      return format_sampling_progress(snapshot) + (current.empty() ? "" : "  " + current);
    const bool is_preparing =
        std::ranges::any_of(job_.query_states(), [](const smc::QueryState& query_state) {
          return query_state.is_piloting() || query_state.solver.is_pending;
        });
    return is_preparing ? current : "compiling the model and making its first runs";
  }

  std::optional<std::string> warn_of_long_wait(double expected, Seconds left) const override {
    return fmt::format(
        "this goal needs about {} runs, which would take {} at this rate; more ranks or a wider --epsilon "
        "end "
        "sooner, and so does --rare for a small probability",
        format_si(expected), format_duration(left));
  }

  ResumeAdvice resume_advice() const override {
    return {"stopped early; the bounds hold. To go on",
            "the budget of runs is spent; the bounds hold. To go on, give more --runs to"};
  }

 private:
  const smc::CheckJob& job_;
};

}  // namespace

std::unique_ptr<JobPresenter> make_presenter(const smc::CheckJob& job) {
  return std::make_unique<CheckPresenter>(job);
}

}  // namespace assay::report
