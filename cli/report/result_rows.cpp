#include "cli/report/result_rows.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <utility>

#include "cli/words/argue_text.h"
#include "cli/words/coverage_text.h"
#include "cli/words/job_kinds.h"
#include "cli/words/outdated.h"
#include "cli/words/verify_text.h"
#include "kernel/jobs/check_tables.h"
#include "kernel/syntax/csv.h"

namespace assay::cli::report {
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
using Cells = std::map<std::string, std::string>;

std::string spell_number(double value) { return std::isnan(value) ? "" : fmt::to_string(value); }

class Sheet {
 public:
  explicit Sheet(const coordinator::Campaign& campaign) {
    for (const coordinator::NamedJob& named : campaign.jobs) {
      by_kind(
          named, [&](const jobs::CheckJob& job) { add_columns(job.subject().axes()); },
          [&](const jobs::VerifyJob& job) { add_columns(job.grid().axes()); }, [](const auto&) {});
    }
    text_ = syntax::csv_line(columns_);
    for (const coordinator::NamedJob& named : campaign.jobs) {
      outdated_ = remark_of({remark_of(misreadings_of(campaign, named)), remark_of(named.job->outdated())});
      of_job_ = {{"job", named.name},
                 {"kind", named.job->kind()},
                 {"model", files_of(named).front()},
                 {"status", std::string(status_of(named))}};
      by_kind(named, [&](const auto& job) { add_rows(job); });
    }
  }

  std::string text() && { return std::move(text_); }

 private:
  static std::string column_of(const front::Axis& axis) {
    return std::ranges::find(fixed_columns, axis.name) == fixed_columns.end() ? axis.name
                                                                              : "const." + axis.name;
  }

  void add_columns(const std::vector<front::Axis>& axes) {
    for (const front::Axis& axis : axes) {
      if (axis.starts.empty() && std::ranges::count(columns_, column_of(axis)) == 0)
        columns_.push_back(column_of(axis));
    }
  }

  static Cells constants(const std::vector<front::Axis>& axes, const std::vector<ir::Value>& values) {
    Cells cells;
    for (std::size_t i = 0; i < axes.size(); ++i) cells[column_of(axes[i])] = spell_value(axes[i], values[i]);
    return cells;
  }

  void add_row(Cells cells, const Cells& more = {}) {
    cells.insert(more.begin(), more.end());
    cells.insert(of_job_.begin(), of_job_.end());
    if (!outdated_.empty())
      cells["remark"] = remark_of({cells["remark"], "outdated in this job: " + outdated_});
    std::vector<std::string> row(columns_.size());
    std::ranges::transform(columns_, row.begin(), [&](const std::string& column) { return cells[column]; });
    text_ += syntax::csv_line(row);
  }

  static Cells of_sample(const jobs::CheckJob& job, std::size_t question) {
    const jobs::Inquiry& inquiry = job.inquiries()[question];
    const jobs::CheckRequest& request = job.request();
    std::vector<std::string> remarks = inquiry.warnings();
    if (inquiry.plan.uses_sprt())
      remarks.push_back(
          fmt::format("the verdict has no guarantee within {} of the threshold", *request.goal.indifference));
    if (inquiry.plan.quantity.is_reward && std::isfinite(request.reward_bound))
      remarks.push_back(fmt::format("given that no run earns more than {}", request.reward_bound));
    for (const auto& [of, distribution] : job.subject().assumed_distributions(question))
      remarks.push_back(fmt::format("assuming {}: {}", of, distribution));
    const stats::Counts& counts = inquiry.tally.evidence.counts;
    return {{"last_step", inquiry.judged ? spell_number(inquiry.judged->last) : ""},
            {"runs", std::to_string(counts.runs)},
            {"successes", inquiry.plan.quantity.is_proportion() ? std::to_string(counts.successes) : ""},
            {"undecided", std::to_string(counts.undecided)},
            {"faults", std::to_string(inquiry.tally.faults)},
            {"remark", remark_of(std::move(remarks))}};
  }

  static Cells of_finding(const jobs::Finding& finding) {
    if (!finding.error.empty())
      return {{"status", finding.status()}, {"remark", finding.error.substr(0, finding.error.find('\n'))}};
    const stats::Estimate& estimate = finding.estimate;
    return {{"status", finding.status()},
            {"verdict", finding.verdict()},
            {"leaning", finding.leaning()},
            {"estimate", finding.has_value ? spell_number(estimate.value) : ""},
            {"lower", spell_number(estimate.bounds.lower)},
            {"upper", spell_number(estimate.bounds.upper)},
            {"approximate_lower", estimate.approximate ? spell_number(estimate.approximate->lower) : ""},
            {"approximate_upper", estimate.approximate ? spell_number(estimate.approximate->upper) : ""},
            {"guarantee", std::string(name_of(estimate.guarantee))},
            {"method", std::string(estimate.method)}};
  }

  void add_rows(const jobs::CheckJob& job) {
    const jobs::CheckSubject& subject = job.subject();
    const stats::Goal& goal = job.request().goal;
    of_job_.insert({{"seed", std::to_string(job.request().rules.seed)},
                    {"confidence", spell_number(goal.confidence)},
                    {"confidence_kind", jobs::confidence_kind(goal)}});
    const std::vector<jobs::Finding> findings = job.findings();
    for (std::size_t question = 0; question < findings.size(); ++question) {
      if (!subject.is_result(question)) continue;
      const front::Property& property = subject.property(question);
      const logic::Horizon horizon = subject.horizon(question);
      Cells cells = of_finding(findings[question]);
      if (!property.is_compound) cells.merge(of_sample(job, question));
      cells.insert({{"property", property.label()},
                    {"query", property.text},
                    {"horizon", horizon ? std::to_string(*horizon) : ""},
                    {"initial_state",
                     property.filter == front::Filter::None ? subject.start(question).value_or("") : ""}});
      add_row(std::move(cells), constants(subject.axes(), subject.constants(question)));
    }
  }

  static std::string remark_of(std::vector<std::string> remarks,
                               const std::vector<std::string>& assumptions = {}) {
    for (const std::string& assumption : assumptions) remarks.push_back("assuming " + assumption);
    std::erase(remarks, "");
    return fmt::format("{}", fmt::join(remarks, "; "));
  }

  static const char* status_of_outcome(const verify::Outcome& outcome) {
    if (outcome.hitch == verify::Hitch::Error) return "error";
    return outcome.is_pending() || outcome.is_over_budget() ? "interrupted" : "complete";
  }

  void add_rows(const jobs::VerifyJob& job) {
    for (std::size_t question = 0; question < job.question_count(); ++question) {
      const verify::Outcome outcome = job.outcome(question);
      add_row({{"property", job.property(question).label()},
               {"query", job.property(question).text},
               {"status", status_of_outcome(outcome)},
               {"verdict", std::string(name_of(outcome.verdict))},
               {"method", outcome.engine == verify::Engine::Auto ? "" : std::string(name_of(outcome.engine))},
               {"states",
                outcome.engine == verify::Engine::Explicit ? std::to_string(outcome.coverage.states) : ""},
               {"remark", remark_of({remarks_on(outcome)}, job.request().assumptions)}},
              constants(job.grid().axes(), job.grid()[job.point(question)]));
    }
  }

  void add_rows(const jobs::ArgueJob& job) {
    const argument::Assessment all = job.assessment();
    of_job_.insert({{"seed", std::to_string(job.request().seed)},
                    {"confidence", all.confidence ? spell_number(*all.confidence) : ""},
                    {"confidence_kind", all.confidence ? "family-wise" : ""}});

    for (std::size_t place = all.root + 1; place-- > 0;) {
      const argument::Node& node = all.nodes[place];
      std::vector<std::string> remarks{node.reason};
      for (const auto& [text, bounds, runs] : node.probabilities)
        remarks.push_back(fmt::format("{} is in [{}, {}]", text, bounds.lower, bounds.upper));
      for (const Row& support : place == all.root ? supports_of(all) : std::vector<Row>())
        remarks.push_back(fmt::format("rests on the {} of {}: {}", support[0], support[1], support[2]));
      add_row({{"property", node.name},
               {"verdict", std::string(name_of(node.verdict))},
               {"method", node.by},
               {"states", node.states > 0 ? std::to_string(node.states) : ""},
               {"remark", remark_of(std::move(remarks))}});
    }
  }

  void add_rows(const jobs::TeslJob& job) {
    const tesl::Session& session = job.session();
    const auto of_runs = [](const tesl::Rational& runs, const tesl::Figures& figures) {
      return Cells{{"runs", runs.spell()},
                   {"remark", figures.is_exact() ? "" : "at most: some equations are undecided"}};
    };
    for (std::size_t i = 0; i < session.counts().size(); ++i) {
      const tesl::Figures& count = session.counts()[i];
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
               {"states", std::to_string(session.solver().figures().states)},
               {"verdict", std::string(name_of(job.verdict()))}},
              of_runs(session.solver().run_count(), session.solver().figures()));
    for (const auto& [statement, result] : session.ctl_results()) {
      add_row({{"property", "ctl"},
               {"query", std::string(job.script().statements[statement].span.text().substr(1))},
               {"status", "complete"},
               {"verdict", std::string(result.verdict())},
               {"states", std::to_string(result.states)},
               {"remark", result.is_vacuous ? "no run goes on for ever" : ""}});
    }
  }

  void add_rows(const jobs::TestgenJob& job) {
    for (const testgen::Coverage::Measure& measure : coverage_of(job)) {
      if (measure.total() == 0) continue;
      add_row({{"property", std::string(measure.name)},
               {"estimate",
                spell_number(static_cast<double>(measure.covered) / static_cast<double>(measure.total()))},
               {"guarantee", "exact"},
               {"method", "coverage"},
               {"remark", remark_of({fmt::format("{} of {}", measure.covered, measure.total())},
                                    job.request().assumptions)}});
    }
  }

  std::vector<std::string> columns_{fixed_columns.begin(), fixed_columns.end()};
  std::string outdated_;
  Cells of_job_;
  std::string text_;
};

}  // namespace

std::string results_as_csv(const coordinator::Campaign& campaign) { return Sheet(campaign).text(); }

}  // namespace assay::cli::report
