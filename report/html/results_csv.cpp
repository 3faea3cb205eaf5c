#include "report/html/results_csv.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <utility>

#include "kernel/smc/check_tables.h"
#include "kernel/support/syntax/csv.h"
#include "report/text/argue_text.h"
#include "report/text/coverage_text.h"
#include "report/text/job_kinds.h"
#include "report/text/outdated.h"
#include "report/text/verify_text.h"

namespace assay::report {
namespace {

constexpr std::array fixed_columns{"job",
                                   "kind",
                                   "model",
                                   "property",
                                   "query",
                                   "initial_state",
                                   "horizon",
                                   "status",
                                   "verdict",
                                   "estimate",
                                   "lower",
                                   "upper",
                                   "approximate_lower",
                                   "approximate_upper",
                                   "guarantee",
                                   "confidence",
                                   "confidence_kind",
                                   "method",
                                   "runs",
                                   "successes",
                                   "undecided",
                                   "faults",
                                   "states",
                                   "seed",
                                   "remark",
                                   "leaning",
                                   "last_step"};

/// By column.
using CsvCells = std::map<std::string, std::string>;

std::string format_number(double value) { return std::isnan(value) ? "" : fmt::to_string(value); }

class ResultCsvWriter {
 public:
  explicit ResultCsvWriter(const coordinator::Campaign& campaign) {
    for (const coordinator::NamedJob& named : campaign.jobs) {
      visit_job(
          named, [&](const smc::CheckJob& job) { add_columns(job.query_set().axes()); },
          [&](const verify::VerifyJob& job) { add_columns(job.grid().axes()); }, [](const auto&) {});
    }
    text_ = syntax::csv_line(columns_);
    for (const coordinator::NamedJob& named : campaign.jobs) {
      outdated_ = join_remarks(
          {join_remarks(suspected_misparses(campaign, named)), join_remarks(named.job->outdated_reasons())});
      job_cells_ = {{"job", named.name},
                    {"kind", named.job->kind()},
                    {"model", files_of(named).front()},
                    {"status", std::string(status_of(named))}};
      visit_job(named, [&](const auto& job) { add_rows(job); });
    }
  }

  std::string text() && { return std::move(text_); }

 private:
  static std::string column_of(const frontends::SweepAxis& axis) {
    return std::ranges::find(fixed_columns, axis.name) == fixed_columns.end() ? axis.name
                                                                              : "const." + axis.name;
  }

  void add_columns(const std::vector<frontends::SweepAxis>& axes) {
    for (const frontends::SweepAxis& axis : axes) {
      if (axis.initial_states.empty() && std::ranges::count(columns_, column_of(axis)) == 0)
        columns_.push_back(column_of(axis));
    }
  }

  static CsvCells constants(const std::vector<frontends::SweepAxis>& axes,
                            const std::vector<ir::Value>& values) {
    CsvCells cells;
    for (std::size_t i = 0; i < axes.size(); ++i)
      cells[column_of(axes[i])] = format_value(axes[i], values[i]);
    return cells;
  }

  void add_row(CsvCells cells, const CsvCells& more = {}) {
    cells.insert(more.begin(), more.end());
    cells.insert(job_cells_.begin(), job_cells_.end());
    if (!outdated_.empty())
      cells["remark"] = join_remarks({cells["remark"], "outdated in this job: " + outdated_});
    std::vector<std::string> row(columns_.size());
    std::ranges::transform(columns_, row.begin(), [&](const std::string& column) { return cells[column]; });
    text_ += syntax::csv_line(row);
  }

  static CsvCells sample_cells(const smc::CheckJob& job, std::size_t query) {
    const smc::QueryState& query_state = job.query_states()[query];
    const smc::CheckRequest& request = job.request();
    std::vector<std::string> remarks = query_state.warnings();
    if (query_state.plan.uses_sprt())
      remarks.push_back(
          fmt::format("the verdict has no guarantee within {} of the threshold", *request.goal.indifference));
    if (query_state.plan.quantity.is_reward && std::isfinite(request.reward_bound))
      remarks.push_back(fmt::format("given that no run earns more than {}", request.reward_bound));
    for (const auto& [of, distribution] : job.query_set().assumed_distributions(query))
      remarks.push_back(fmt::format("assuming {}: {}", of, distribution));
    const stats::OutcomeCounts& counts = query_state.tally.statistics.counts;
    return {{"last_step", query_state.relevant_steps ? format_number(query_state.relevant_steps->last) : ""},
            {"runs", std::to_string(counts.runs)},
            {"successes", query_state.plan.quantity.is_proportion() ? std::to_string(counts.successes) : ""},
            {"undecided", std::to_string(counts.undecided)},
            {"faults", std::to_string(query_state.tally.faults)},
            {"remark", join_remarks(std::move(remarks))}};
  }

  static CsvCells result_cells(const smc::QueryResult& result) {
    if (!result.error.empty())
      return {{"status", result.status()}, {"remark", result.error.substr(0, result.error.find('\n'))}};
    const stats::Estimate& estimate = result.estimate;
    return {{"status", result.status()},
            {"verdict", result.verdict()},
            {"leaning", result.leaning()},
            {"estimate", result.has_value ? format_number(estimate.value) : ""},
            {"lower", format_number(estimate.bounds.lower)},
            {"upper", format_number(estimate.bounds.upper)},
            {"approximate_lower", estimate.approximate ? format_number(estimate.approximate->lower) : ""},
            {"approximate_upper", estimate.approximate ? format_number(estimate.approximate->upper) : ""},
            {"guarantee", std::string(name_of(estimate.guarantee))},
            {"method", std::string(estimate.method)}};
  }

  void add_rows(const smc::CheckJob& job) {
    const smc::QuerySet& query_set = job.query_set();
    const stats::SamplingGoal& goal = job.request().goal;
    job_cells_.insert({{"seed", std::to_string(job.request().rules.seed)},
                       {"confidence", format_number(goal.confidence)},
                       {"confidence_kind", smc::confidence_kind(goal)}});
    const std::vector<smc::QueryResult> results = job.results();
    for (std::size_t query = 0; query < results.size(); ++query) {
      if (!query_set.is_result(query)) continue;
      const frontends::Property& property = query_set.property(query);
      const logic::Horizon horizon = query_set.horizon(query);
      CsvCells cells = result_cells(results[query]);
      if (!property.is_compound) cells.merge(sample_cells(job, query));
      cells.insert({{"property", property.label()},
                    {"query", property.text},
                    {"horizon", horizon ? std::to_string(*horizon) : ""},
                    {"initial_state", property.filter == frontends::FilterOperator::None
                                          ? query_set.initial_state_name(query).value_or("")
                                          : ""}});
      add_row(std::move(cells), constants(query_set.axes(), query_set.constants(query)));
    }
  }

  static std::string join_remarks(std::vector<std::string> remarks,
                                  const std::vector<std::string>& assumptions = {}) {
    for (const std::string& assumption : assumptions) remarks.push_back("assuming " + assumption);
    std::erase(remarks, "");
    return fmt::format("{}", fmt::join(remarks, "; "));
  }

  static const char* status_of_result(const verify::VerificationResult& result) {
    if (result.unknown_reason == verify::UnknownReason::Error) return "error";
    return result.is_pending() || result.is_over_budget() ? "interrupted" : "complete";
  }

  void add_rows(const verify::VerifyJob& job) {
    for (std::size_t query = 0; query < job.query_count(); ++query) {
      const verify::VerificationResult result = job.result(query);
      add_row(
          {{"property", job.property(query).label()},
           {"query", job.property(query).text},
           {"status", status_of_result(result)},
           {"verdict", std::string(name_of(result.verdict))},
           {"method", result.engine == verify::EngineKind::Auto ? "" : std::string(name_of(result.engine))},
           {"states",
            result.engine == verify::EngineKind::Explicit ? std::to_string(result.statistics.states) : ""},
           {"remark", join_remarks({result_notes(result)}, job.request().assumptions)}},
          constants(job.grid().axes(), job.grid()[job.point(query)]));
    }
  }

  void add_rows(const verify::ArgueJob& job) {
    const argument::Assessment all = job.assessment();
    job_cells_.insert({{"seed", std::to_string(job.request().seed)},
                       {"confidence", all.confidence ? format_number(*all.confidence) : ""},
                       {"confidence_kind", all.confidence ? "family-wise" : ""}});

    for (std::size_t position = all.root + 1; position-- > 0;) {
      const argument::ArgumentNode& node = all.nodes[position];
      std::vector<std::string> remarks{node.reason};
      for (const auto& [text, bounds, runs] : node.probabilities)
        remarks.push_back(fmt::format("{} is in [{}, {}]", text, bounds.lower, bounds.upper));
      for (const TextRow& support : position == all.root ? assumption_rows(all) : std::vector<TextRow>())
        remarks.push_back(fmt::format("rests on the {} of {}: {}", support[0], support[1], support[2]));
      add_row({{"property", node.name},
               {"verdict", std::string(name_of(node.verdict))},
               {"method", node.rule_name},
               {"states", node.states > 0 ? std::to_string(node.states) : ""},
               {"remark", join_remarks(std::move(remarks))}});
    }
  }

  void add_rows(const tesl::TeslJob& job) {
    const tesl::TeslSession& session = job.session();
    const auto of_runs = [](const tesl::Rational& runs, const tesl::LevelStatistics& statistics) {
      return CsvCells{{"runs", runs.to_string()},
                      {"remark", statistics.is_exact() ? "" : "at most: some equations are undecided"}};
    };
    for (std::size_t i = 0; i < session.counts().size(); ++i) {
      const tesl::LevelStatistics& count = session.counts()[i];
      for (const auto& [name, runs] :
           {std::pair{"patterns", count.runs}, {"finished patterns", count.finished_runs}})
        add_row({{"property", name}, {"horizon", std::to_string(i + 1)}, {"status", "complete"}},
                of_runs(runs, count));
    }
    if (job.is_counting()) {
      if (!job.is_answered())
        add_row({{"property", "patterns"}, {"horizon", std::to_string(session.counts().size() + 1)}});
      return;
    }
    if (session.solver().length() > 0 || session.ctl_results().empty())
      add_row({{"property", "runs"},
               {"horizon", std::to_string(session.solver().length())},
               {"states", std::to_string(session.solver().statistics().states)},
               {"verdict", std::string(name_of(job.verdict()))}},
              of_runs(session.solver().run_count(), session.solver().statistics()));
    for (const auto& [statement, result] : session.ctl_results()) {
      add_row({{"property", "ctl"},
               {"query", std::string(job.script().statements[statement].span.text().substr(1))},
               {"status", "complete"},
               {"verdict", std::string(result.verdict())},
               {"states", std::to_string(result.states)},
               {"remark", result.is_vacuous ? "no run goes on for ever" : ""}});
    }
  }

  void add_rows(const testgen::TestgenJob& job) {
    for (const testgen::CoverageTracker::CoverageMetric& metric : coverage_of(job)) {
      if (metric.total() == 0) continue;
      add_row({{"property", std::string(metric.name)},
               {"estimate",
                format_number(static_cast<double>(metric.covered) / static_cast<double>(metric.total()))},
               {"guarantee", "exact"},
               {"method", "coverage"},
               {"remark", join_remarks({fmt::format("{} of {}", metric.covered, metric.total())},
                                       job.request().assumptions)}});
    }
  }

  std::vector<std::string> columns_{fixed_columns.begin(), fixed_columns.end()};
  std::string outdated_;
  CsvCells job_cells_;
  std::string text_;
};

}  // namespace

std::string results_as_csv(const coordinator::Campaign& campaign) { return ResultCsvWriter(campaign).text(); }

}  // namespace assay::report
