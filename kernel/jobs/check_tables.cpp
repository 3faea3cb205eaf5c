#include "kernel/jobs/check_tables.h"

#include <algorithm>
#include <limits>
#include <ranges>

#include "kernel/sim/stream.h"
#include "kernel/stats/distribution.h"

namespace assay::jobs {
namespace {

using sim::Verdict;
using Count = std::uint64_t;

constexpr double no_number = std::numeric_limits<double>::quiet_NaN();

std::string kept_runs_table(std::size_t question) { return "runs/" + std::to_string(question); }

Table results_table(const CheckState& state, const CheckSubject& subject,
                    const std::vector<Finding>& findings) {
  struct Row {
    const front::Property& property;
    logic::Horizon horizon;
    const Inquiry& inquiry;
    const Finding& finding;
    const stats::Estimate& estimate;
    std::optional<stats::Estimate> sampled;  // See QueryState::sampled_estimate.
    bool is_result;
    std::optional<methods::SchedulerId> scheduler;
    bool assumes_distributions;
  };
  std::vector<Row> rows;
  rows.reserve(findings.size());
  for (std::size_t i = 0; i < findings.size(); ++i) {
    rows.push_back({subject.property(i), subject.horizon(i), state.inquiries[i], findings[i],
                    findings[i].estimate, state.inquiries[i].sampled_estimate(), subject.is_result(i),
                    state.scheduler_of(i), !subject.assumed_distributions(i).empty()});
  }
  const auto column = [&](const char* name, auto cell) { return column_of(name, rows, cell); };
  const auto first_run = [&](const char* name, Verdict verdict) {
    return column(name, [=](const Row& r) {
      return static_cast<std::int64_t>(r.inquiry.tally.first_run(verdict).value_or(Tally::no_run));
    });
  };
  const auto approximate = [](const Row& r) {
    return r.estimate.approximate.value_or(stats::Interval{no_number, no_number});
  };
  const auto sound = [](const Row& r) {
    return r.estimate.sound.value_or(stats::Interval{no_number, no_number});
  };
  return {
      "results",
      {column("property", [](const Row& r) { return r.property.label(); }),
       column("query", [](const Row& r) { return r.property.text; }),
       column("horizon", [](const Row& r) { return r.horizon ? std::int64_t{*r.horizon} : -1; }),
       column("status", [](const Row& r) { return r.finding.status(); }),
       column("stopped_by", [&](const Row& r) { return stopped_by(r.inquiry, state.request); }),
       column("estimate", [](const Row& r) { return r.finding.has_value ? r.estimate.value : no_number; }),
       column("lower", [](const Row& r) { return r.estimate.bounds.lower; }),
       column("upper", [](const Row& r) { return r.estimate.bounds.upper; }),
       column("confidence", [](const Row& r) { return r.estimate.confidence; }),
       column("confidence_kind", [](const Row& r) { return confidence_kind(r.inquiry.plan.goal); }),
       column("family_size", [](const Row& r) { return r.inquiry.plan.goal.family_size.value_or(1); }),
       column("guarantee", [](const Row& r) { return std::string(name_of(r.estimate.guarantee)); }),
       column("method", [](const Row& r) { return std::string(r.estimate.method); }),
       column("standard_error", [](const Row& r) { return r.estimate.standard_error; }),
       column("approximate_lower", [&](const Row& r) { return approximate(r).lower; }),
       column("approximate_upper", [&](const Row& r) { return approximate(r).upper; }),
       column("runs", [](const Row& r) { return r.inquiry.tally.runs(); }),
       column("successes", [](const Row& r) { return r.inquiry.tally.evidence.counts.successes; }),
       column("undecided", [](const Row& r) { return r.inquiry.tally.evidence.counts.undecided; }),
       column("faults", [](const Row& r) { return r.inquiry.tally.faults; }),
       column("triggered",
              [](const Row& r) {
                return r.inquiry.counts_triggers ? static_cast<std::int64_t>(r.inquiry.tally.triggered) : -1;
              }),
       column("steps", [](const Row& r) { return r.inquiry.tally.steps; }),
       first_run("first_satisfying_run", Verdict::Satisfied),
       first_run("first_violating_run", Verdict::Violated),
       first_run("first_undecided_run", Verdict::Undecided),
       column("first_faulted_run",
              [](const Row& r) { return static_cast<std::int64_t>(r.inquiry.tally.first_fault); }),
       column("error", [](const Row& r) { return r.finding.error; }),
       column("verdict", [](const Row& r) { return r.finding.verdict(); }),
       column("is_result", [](const Row& r) { return static_cast<std::uint8_t>(r.is_result); }),
       column("scheduler",
              [](const Row& r) { return r.scheduler ? static_cast<std::int64_t>(*r.scheduler) : -1; }),
       column("sampled_estimate", [](const Row& r) { return r.sampled ? r.sampled->value : no_number; }),
       column("sampled_lower", [](const Row& r) { return r.sampled ? r.sampled->bounds.lower : no_number; }),
       column("sampled_upper", [](const Row& r) { return r.sampled ? r.sampled->bounds.upper : no_number; }),
       column("sound_lower", [&](const Row& r) { return sound(r).lower; }),
       column("sound_upper", [&](const Row& r) { return sound(r).upper; }),
       column("leaning", [](const Row& r) { return r.finding.leaning(); }),
       column("last_step",
              [](const Row& r) { return r.inquiry.judged ? r.inquiry.judged->last : no_number; }),
       column("plain_runs", [](const Row& r) { return r.inquiry.tally.evidence.plain.runs; }),
       column("plain_hits", [](const Row& r) { return r.inquiry.tally.evidence.plain.successes; }),
       column("assumes_distributions",
              [](const Row& r) { return static_cast<std::uint8_t>(r.assumes_distributions); })}};
}

Table constants_table(const CheckSubject& subject) {
  Table table{"constants"};
  for (std::size_t axis = 0; axis < subject.axes().size(); ++axis) {
    table.columns.push_back(
        column_of(subject.axes()[axis].name, std::views::iota(std::size_t{0}, subject.question_count()),
                  [&](std::size_t question) { return subject.constants(question)[axis]; }));
  }
  return table;
}

Table history_table(const std::vector<Inquiry>& inquiries) {
  using Row = std::pair<Count, Milestone>;
  std::vector<Row> rows;
  for (Count question = 0; question < inquiries.size(); ++question) {
    const Inquiry& inquiry = inquiries[question];
    for (const Milestone& milestone : inquiry.history) rows.emplace_back(question, milestone);
    const Count recorded = inquiry.history.empty() ? 0 : inquiry.history.back().counts.runs;
    if (inquiry.tally.runs() > recorded) rows.emplace_back(question, inquiry.milestone());
  }
  return {"history",
          {column_of("result", rows, [](const Row& r) { return r.first; }),
           column_of("runs", rows, [](const Row& r) { return r.second.counts.runs; }),
           column_of("successes", rows, [](const Row& r) { return r.second.counts.successes; }),
           column_of("undecided", rows, [](const Row& r) { return r.second.counts.undecided; }),
           column_of("mean", rows, [](const Row& r) { return r.second.mean; })}};
}

void add_distributions(std::vector<Table>& tables, const std::vector<Inquiry>& inquiries) {
  using Step = std::pair<Count, stats::Distribution::Step>;
  using Quantile = std::pair<Count, stats::Distribution::Quantile>;
  std::vector<Step> steps;
  std::vector<Quantile> quantiles;
  for (Count question = 0; question < inquiries.size(); ++question) {
    const Inquiry& inquiry = inquiries[question];
    if (!inquiry.plan.quantity.has_distribution) continue;
    const stats::Distribution found = inquiry.distribution();
    for (const auto& step : found.steps) steps.emplace_back(question, step);
    for (const auto& quantile : found.quantiles) quantiles.emplace_back(question, quantile);
  }
  tables.push_back({"distribution",
                    {column_of("result", steps, [](const Step& s) { return s.first; }),
                     column_of("from", steps, [](const Step& s) { return s.second.values.lower; }),
                     column_of("to", steps, [](const Step& s) { return s.second.values.upper; }),
                     column_of("count", steps, [](const Step& s) { return s.second.count; }),
                     column_of("estimate", steps, [](const Step& s) { return s.second.share; }),
                     column_of("lower", steps, [](const Step& s) { return s.second.bounds.lower; }),
                     column_of("upper", steps, [](const Step& s) { return s.second.bounds.upper; })}});
  tables.push_back(
      {"quantiles",
       {column_of("result", quantiles, [](const Quantile& q) { return q.first; }),
        column_of("level", quantiles, [](const Quantile& q) { return q.second.level; }),
        column_of("estimate", quantiles, [](const Quantile& q) { return q.second.value; }),
        column_of("lower", quantiles, [](const Quantile& q) { return q.second.bounds.lower; }),
        column_of("upper", quantiles, [](const Quantile& q) { return q.second.bounds.upper; })}});
}

bool has_column(const std::vector<Table>& tables, std::string_view table, std::string_view column) {
  const auto found = std::ranges::find(tables, table, &Table::name);
  return found != tables.end() && std::ranges::count(found->columns, column, &Column::name) > 0;
}

Table source_table(const char* name, const Source& source) {
  return {name, {{"name", std::vector{source.name}}, {"text", std::vector{source.text}}}};
}

}  // namespace

std::string stopped_by(const Inquiry& inquiry, const CheckRequest& request) {
  switch (inquiry.standing) {
    case stats::Standing::Sampling: return "";
    case stats::Standing::GoalMet: return "goal";
    case stats::Standing::CapInTheWay:
      if (inquiry.tally.cut_short > inquiry.tally.capped()) return "faults";
      return inquiry.is_cut_off_by_horizon(request.rules.max_steps) ? "horizon" : "step-cap";
    case stats::Standing::OutOfRuns: return "budget";
    case stats::Standing::OutOfReach: return "one-sided";
    case stats::Standing::Contradicted: return "plain-runs";
  }
  unreachable();
}

std::string confidence_kind(const stats::Goal& goal) {
  return goal.family_size ? "family-wise" : "per-result";
}

std::vector<Table> make_tables(const CheckState& state, const CheckSubject& subject,
                               const std::vector<Finding>& findings) {
  const CheckRequest& request = state.request;
  std::vector<Table> tables{results_table(state, subject, findings), constants_table(subject),
                            history_table(state.inquiries), source_table("model", request.input.model)};
  if (!request.goal.quantiles.empty()) add_distributions(tables, state.inquiries);
  if (const auto assumed = subject.assumed_distributions(); !assumed.empty()) {
    using methods::AssumedDistribution;
    tables.push_back({"assumed_distributions",
                      {column_of("of", assumed, std::mem_fn(&AssumedDistribution::subject)),
                       column_of("distribution", assumed, std::mem_fn(&AssumedDistribution::distribution))}});
  }
  if (subject.start(0)) tables.push_back({"initial_states", {{"state", subject.axes().back().starts}}});
  if (request.input.property_file)
    tables.push_back(source_table("property_file", *request.input.property_file));
  if (const std::vector<Source>& imports = request.input.imports; !imports.empty()) {
    tables.push_back({"imports",
                      {column_of("name", imports, [](const Source& s) { return s.name; }),
                       column_of("text", imports, [](const Source& s) { return s.text; })}});
  }
  const stats::Precision goal = state.extension.value_or(request.goal.precision);
  tables.push_back({"settings",
                    {{"seed", std::vector{request.rules.seed}},
                     {"epsilon", std::vector{goal.half_width.value_or(no_number)}},
                     {"relative", std::vector{static_cast<std::uint8_t>(goal.relative)}},
                     {"runs", std::vector{goal.runs ? static_cast<std::int64_t>(*goal.runs) : -1}},
                     {"max_steps", std::vector<Count>{request.rules.max_steps}},
                     {"draw_protocol", std::vector<Count>{sim::draw_protocol}}}});
  for (std::size_t question = 0; request.keep_verdicts && question < state.inquiries.size(); ++question) {
    const Inquiry& inquiry = state.inquiries[question];
    Table& kept = tables.emplace_back(Table{kept_runs_table(question)});
    kept.columns.push_back({"verdict", inquiry.verdicts});
    if (inquiry.plan.quantity.is_reward) kept.columns.push_back({"reward", inquiry.rewards});
  }
  tables.push_back({"resume/job", {{"state", encode(state)}}});
  return tables;
}

CheckState read_tables(std::vector<Table> tables) {
  CheckState state = decode_state(cells_of<std::uint8_t>(tables, "resume/job", "state"));
  const std::vector<Count>& questions = cells_of<Count>(tables, "history", "result");
  const std::vector<Count>& runs = cells_of<Count>(tables, "history", "runs");
  const std::vector<Count>& successes = cells_of<Count>(tables, "history", "successes");
  const std::vector<Count>& undecided = cells_of<Count>(tables, "history", "undecided");
  const std::vector<double> means = has_column(tables, "history", "mean")
                                        ? cells_of<double>(tables, "history", "mean")
                                        : std::vector(runs.size(), no_number);
  for (std::size_t row = 0; row < questions.size(); ++row) {
    if (!Inquiry::is_milestone(runs.at(row))) continue;
    state.inquiries.at(questions[row])
        .history.push_back({{runs[row], successes.at(row), undecided.at(row)}, means.at(row)});
  }
  if (has_column(tables, "results", "triggered")) {
    const std::vector<std::int64_t>& triggered = cells_of<std::int64_t>(tables, "results", "triggered");
    for (std::size_t row = 0; Inquiry & inquiry : state.inquiries)
      inquiry.counts_triggers = triggered.at(row++) >= 0 && !inquiry.plan.quantity.is_weighted();
  }
  for (std::size_t question = 0; state.request.keep_verdicts && question < state.inquiries.size();
       ++question) {
    Inquiry& inquiry = state.inquiries[question];
    inquiry.verdicts = std::move(cells_of<std::uint8_t>(tables, kept_runs_table(question), "verdict"));
    if (inquiry.plan.quantity.is_reward)
      inquiry.rewards = std::move(cells_of<double>(tables, kept_runs_table(question), "reward"));
  }
  return state;
}

}  // namespace assay::jobs
