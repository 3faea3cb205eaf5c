#include "kernel/smc/check_tables.h"

#include <algorithm>
#include <limits>
#include <ranges>

#include "kernel/simulation/random_stream.h"
#include "kernel/smc/stats/distribution.h"

namespace assay::smc {
namespace {

using simulation::RunVerdict;
using Count = std::uint64_t;

constexpr double no_number = std::numeric_limits<double>::quiet_NaN();

std::string kept_runs_table(std::size_t query) { return "runs/" + std::to_string(query); }

Table results_table(const CheckState& state, const QuerySet& query_set,
                    const std::vector<QueryResult>& results) {
  struct Row {
    const frontends::Property& property;
    logic::Horizon horizon;
    const QueryState& query_state;
    const QueryResult& result;
    const stats::Estimate& estimate;
    std::optional<stats::Estimate> sampled;  // See QueryState::sampled_estimate.
    bool is_result;
    std::optional<methods::SchedulerId> scheduler;
    bool assumes_distributions;
  };
  std::vector<Row> rows;
  rows.reserve(results.size());
  for (std::size_t i = 0; i < results.size(); ++i) {
    rows.push_back({query_set.property(i), query_set.horizon(i), state.query_states[i], results[i],
                    results[i].estimate, state.query_states[i].sampled_estimate(), query_set.is_result(i),
                    state.scheduler_of(i), !query_set.assumed_distributions(i).empty()});
  }
  const auto column = [&](const char* name, auto cell) { return column_of(name, rows, cell); };
  const auto first_run = [&](const char* name, RunVerdict verdict) {
    return column(name, [=](const Row& r) {
      return static_cast<std::int64_t>(r.query_state.tally.first_run(verdict).value_or(Tally::no_run));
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
       column("status", [](const Row& r) { return r.result.status(); }),
       column("stopped_by", [&](const Row& r) { return stopped_by(r.query_state, state.request); }),
       column("estimate", [](const Row& r) { return r.result.has_value ? r.estimate.value : no_number; }),
       column("lower", [](const Row& r) { return r.estimate.bounds.lower; }),
       column("upper", [](const Row& r) { return r.estimate.bounds.upper; }),
       column("confidence", [](const Row& r) { return r.estimate.confidence; }),
       column("confidence_kind", [](const Row& r) { return confidence_kind(r.query_state.plan.goal); }),
       column("family_size", [](const Row& r) { return r.query_state.plan.goal.family_size.value_or(1); }),
       column("guarantee", [](const Row& r) { return std::string(name_of(r.estimate.guarantee)); }),
       column("method", [](const Row& r) { return std::string(r.estimate.method); }),
       column("standard_error", [](const Row& r) { return r.estimate.standard_error; }),
       column("approximate_lower", [&](const Row& r) { return approximate(r).lower; }),
       column("approximate_upper", [&](const Row& r) { return approximate(r).upper; }),
       column("runs", [](const Row& r) { return r.query_state.tally.runs(); }),
       column("successes", [](const Row& r) { return r.query_state.tally.statistics.counts.successes; }),
       column("undecided", [](const Row& r) { return r.query_state.tally.statistics.counts.undecided; }),
       column("faults", [](const Row& r) { return r.query_state.tally.faults; }),
       column("triggered",
              [](const Row& r) {
                return r.query_state.counts_triggers
                           ? static_cast<std::int64_t>(r.query_state.tally.triggered)
                           : -1;
              }),
       column("steps", [](const Row& r) { return r.query_state.tally.steps; }),
       first_run("first_satisfying_run", RunVerdict::Satisfied),
       first_run("first_violating_run", RunVerdict::Violated),
       first_run("first_undecided_run", RunVerdict::Undecided),
       column("first_faulted_run",
              [](const Row& r) { return static_cast<std::int64_t>(r.query_state.tally.first_fault); }),
       column("error", [](const Row& r) { return r.result.error; }),
       column("verdict", [](const Row& r) { return r.result.verdict(); }),
       column("is_result", [](const Row& r) { return static_cast<std::uint8_t>(r.is_result); }),
       column("scheduler",
              [](const Row& r) { return r.scheduler ? static_cast<std::int64_t>(*r.scheduler) : -1; }),
       column("sampled_estimate", [](const Row& r) { return r.sampled ? r.sampled->value : no_number; }),
       column("sampled_lower", [](const Row& r) { return r.sampled ? r.sampled->bounds.lower : no_number; }),
       column("sampled_upper", [](const Row& r) { return r.sampled ? r.sampled->bounds.upper : no_number; }),
       column("sound_lower", [&](const Row& r) { return sound(r).lower; }),
       column("sound_upper", [&](const Row& r) { return sound(r).upper; }),
       column("leaning", [](const Row& r) { return r.result.leaning(); }),
       column("last_step",
              [](const Row& r) {
                return r.query_state.relevant_steps ? r.query_state.relevant_steps->last : no_number;
              }),
       column("plain_runs", [](const Row& r) { return r.query_state.tally.statistics.plain_counts.runs; }),
       column("plain_hits",
              [](const Row& r) { return r.query_state.tally.statistics.plain_counts.successes; }),
       column("assumes_distributions",
              [](const Row& r) { return static_cast<std::uint8_t>(r.assumes_distributions); })}};
}

Table constants_table(const QuerySet& query_set) {
  Table table{"constants"};
  for (std::size_t axis = 0; axis < query_set.axes().size(); ++axis) {
    table.columns.push_back(column_of(query_set.axes()[axis].name,
                                      std::views::iota(std::size_t{0}, query_set.query_count()),
                                      [&](std::size_t query) { return query_set.constants(query)[axis]; }));
  }
  return table;
}

Table history_table(const std::vector<QueryState>& query_states) {
  using Row = std::pair<Count, ConvergencePoint>;
  std::vector<Row> rows;
  for (Count query = 0; query < query_states.size(); ++query) {
    const QueryState& query_state = query_states[query];
    for (const ConvergencePoint& point : query_state.history) rows.emplace_back(query, point);
    const Count recorded = query_state.history.empty() ? 0 : query_state.history.back().counts.runs;
    if (query_state.tally.runs() > recorded) rows.emplace_back(query, query_state.convergence_point());
  }
  return {"history",
          {column_of("result", rows, [](const Row& r) { return r.first; }),
           column_of("runs", rows, [](const Row& r) { return r.second.counts.runs; }),
           column_of("successes", rows, [](const Row& r) { return r.second.counts.successes; }),
           column_of("undecided", rows, [](const Row& r) { return r.second.counts.undecided; }),
           column_of("mean", rows, [](const Row& r) { return r.second.mean; })}};
}

void add_distributions(std::vector<Table>& tables, const std::vector<QueryState>& query_states) {
  using Step = std::pair<Count, stats::EmpiricalDistribution::Step>;
  using Quantile = std::pair<Count, stats::EmpiricalDistribution::Quantile>;
  std::vector<Step> steps;
  std::vector<Quantile> quantiles;
  for (Count query = 0; query < query_states.size(); ++query) {
    const QueryState& query_state = query_states[query];
    if (!query_state.plan.quantity.has_distribution) continue;
    const stats::EmpiricalDistribution found = query_state.distribution();
    for (const auto& step : found.steps) steps.emplace_back(query, step);
    for (const auto& quantile : found.quantiles) quantiles.emplace_back(query, quantile);
  }
  tables.push_back({"distribution",
                    {column_of("result", steps, [](const Step& s) { return s.first; }),
                     column_of("from", steps, [](const Step& s) { return s.second.values.lower; }),
                     column_of("to", steps, [](const Step& s) { return s.second.values.upper; }),
                     column_of("count", steps, [](const Step& s) { return s.second.count; }),
                     column_of("estimate", steps, [](const Step& s) { return s.second.cumulative_fraction; }),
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

std::string stopped_by(const QueryState& query_state, const CheckRequest& request) {
  switch (query_state.stop_reason) {
    case stats::StopReason::NotStopped: return "";
    case stats::StopReason::GoalMet: return "goal";
    case stats::StopReason::TooManyUndecided:
      if (query_state.tally.undecided_faults > query_state.tally.truncated_runs()) return "faults";
      return query_state.is_truncated_by_horizon(request.rules.max_steps) ? "horizon" : "step-cap";
    case stats::StopReason::OutOfRuns: return "budget";
    case stats::StopReason::ThresholdUnprovable: return "one-sided";
    case stats::StopReason::Contradicted: return "plain-runs";
  }
  unreachable();
}

std::string confidence_kind(const stats::SamplingGoal& goal) {
  return goal.family_size ? "family-wise" : "per-result";
}

std::vector<Table> make_check_tables(const CheckState& state, const QuerySet& query_set,
                                     const std::vector<QueryResult>& results) {
  const CheckRequest& request = state.request;
  std::vector<Table> tables{results_table(state, query_set, results), constants_table(query_set),
                            history_table(state.query_states), source_table("model", request.input.model)};
  if (!request.goal.quantiles.empty()) add_distributions(tables, state.query_states);
  if (const auto assumed = query_set.assumed_distributions(); !assumed.empty()) {
    using methods::AssumedDistribution;
    tables.push_back({"assumed_distributions",
                      {column_of("of", assumed, std::mem_fn(&AssumedDistribution::subject)),
                       column_of("distribution", assumed, std::mem_fn(&AssumedDistribution::distribution))}});
  }
  if (query_set.initial_state_name(0))
    tables.push_back({"initial_states", {{"state", query_set.axes().back().initial_states}}});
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
                     {"draw_protocol", std::vector<Count>{simulation::draw_protocol}}}});
  for (std::size_t query = 0; request.keep_verdicts && query < state.query_states.size(); ++query) {
    const QueryState& query_state = state.query_states[query];
    Table& kept = tables.emplace_back(Table{kept_runs_table(query)});
    kept.columns.push_back({"verdict", query_state.verdicts});
    if (query_state.plan.quantity.is_reward) kept.columns.push_back({"reward", query_state.rewards});
  }
  tables.push_back({"resume/job", {{"state", encode(state)}}});
  return tables;
}

CheckState read_check_tables(std::vector<Table> tables) {
  CheckState state = decode_check_state(cells_of<std::uint8_t>(tables, "resume/job", "state"));
  const std::vector<Count>& queries = cells_of<Count>(tables, "history", "result");
  const std::vector<Count>& runs = cells_of<Count>(tables, "history", "runs");
  const std::vector<Count>& successes = cells_of<Count>(tables, "history", "successes");
  const std::vector<Count>& undecided = cells_of<Count>(tables, "history", "undecided");
  const std::vector<double> context = has_column(tables, "history", "mean")
                                          ? cells_of<double>(tables, "history", "mean")
                                          : std::vector(runs.size(), no_number);
  for (std::size_t row = 0; row < queries.size(); ++row) {
    if (!QueryState::is_convergence_point(runs.at(row))) continue;
    state.query_states.at(queries[row])
        .history.push_back({{runs[row], successes.at(row), undecided.at(row)}, context.at(row)});
  }
  if (has_column(tables, "results", "triggered")) {
    const std::vector<std::int64_t>& triggered = cells_of<std::int64_t>(tables, "results", "triggered");
    for (std::size_t row = 0; QueryState & query_state : state.query_states)
      query_state.counts_triggers = triggered.at(row++) >= 0 && !query_state.plan.quantity.is_weighted();
  }
  for (std::size_t query = 0; state.request.keep_verdicts && query < state.query_states.size(); ++query) {
    QueryState& query_state = state.query_states[query];
    query_state.verdicts = std::move(cells_of<std::uint8_t>(tables, kept_runs_table(query), "verdict"));
    if (query_state.plan.quantity.is_reward)
      query_state.rewards = std::move(cells_of<double>(tables, kept_runs_table(query), "reward"));
  }
  return state;
}

}  // namespace assay::smc
