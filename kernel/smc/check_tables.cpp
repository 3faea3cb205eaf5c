#include "kernel/smc/check_tables.h"

#include <algorithm>
#include <ranges>

#include "kernel/smc/check_result.h"

namespace assay::smc {
namespace {

using Count = std::uint64_t;

std::string kept_runs_table(std::size_t query) { return "runs/" + std::to_string(query); }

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

}  // namespace

std::vector<Table> make_check_tables(const CheckJob& job, const CheckState& state) {
  const CheckRequest& request = state.request;
  const QuerySet& query_set = job.query_set();
  std::vector<Table> tables = make_result_tables(job);
  tables.push_back(constants_table(query_set));
  tables.push_back(history_table(state.query_states));
  tables.push_back(source_table("model", request.input.model));
  if (query_set.initial_state_name(0))
    tables.push_back({"initial_states", {{"state", query_set.axes().back().initial_states}}});
  if (request.input.property_file)
    tables.push_back(source_table("property_file", *request.input.property_file));
  if (request.scheduler_table) tables.push_back(source_table("scheduler_file", *request.scheduler_table));
  if (const std::vector<Source>& imports = request.input.imports; !imports.empty()) {
    tables.push_back({"imports",
                      {column_of("name", imports, [](const Source& s) { return s.name; }),
                       column_of("text", imports, [](const Source& s) { return s.text; })}});
  }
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
  const std::vector<double>& means = cells_of<double>(tables, "history", "mean");
  for (std::size_t row = 0; row < queries.size(); ++row) {
    if (!QueryState::is_convergence_point(runs.at(row))) continue;
    state.query_states.at(queries[row])
        .history.push_back({{runs[row], successes.at(row), undecided.at(row)}, means.at(row)});
  }
  const std::vector<std::int64_t>& triggered = cells_of<std::int64_t>(tables, "results", "triggered");
  for (std::size_t row = 0; QueryState & query_state : state.query_states)
    query_state.counts_triggers = triggered.at(row++) >= 0 && !query_state.plan.quantity.is_weighted();
  for (std::size_t query = 0; state.request.keep_verdicts && query < state.query_states.size(); ++query) {
    QueryState& query_state = state.query_states[query];
    query_state.verdicts = std::move(cells_of<std::uint8_t>(tables, kept_runs_table(query), "verdict"));
    if (query_state.plan.quantity.is_reward)
      query_state.rewards = std::move(cells_of<double>(tables, kept_runs_table(query), "reward"));
  }
  return state;
}

}  // namespace assay::smc
