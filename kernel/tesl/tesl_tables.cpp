#include <numeric>

#include "kernel/tesl/tesl_result.h"

// The tables that a TESL job writes to the result file. A TESL run is a sequence of *instants*. At each one,
// a *clock* (an event or a time scale) may *tick*, and may have a numeric value, its *tag*.
//
// The table "levels" has a row for each *level*: the set of states that the solver has reached after that
// many instants. In the table "runs", the column `ticks` is 1 if the clock ticks at that instant, 0 if it
// does not, and -1 if it may do either.

namespace assay::tesl {
namespace {

constexpr std::size_t max_run_table_rows = 1'000'000;
constexpr std::size_t max_tag_length = 64;

Table levels_table(const LevelHistory& history) {
  std::vector<std::uint64_t> instants(history.length());
  std::iota(instants.begin(), instants.end(), 1);
  const auto column = [&](const char* name, auto figure) {
    return column_of(name, instants,
                     [&](std::uint64_t instant) { return history.summary(instant - 1).*figure; });
  };
  using LevelSummary = LevelHistory::LevelSummary;
  return {"levels",
          {{"instant", instants},
           column("states", &LevelSummary::states),
           column("edges", &LevelSummary::edges),
           column("runs", &LevelSummary::runs)}};
}

Table runs_table(const TeslJob& job) {
  struct RunRow {
    std::uint64_t run, instant, clock;
    std::int64_t ticks;
    std::string tag;
  };
  std::vector<RunRow> cells;
  const std::size_t clocks = job.script().clocks.size();
  std::uint64_t number = 0;
  job.for_each_run([&](const TeslRun& run) {
    ++number;
    for (std::size_t instant = 0; instant < run.instants.size() && cells.size() < max_run_table_rows;
         ++instant) {
      for (ClockId clock = 0; clock < clocks; ++clock) {
        const char value = run.instants[instant][clock];
        const std::optional<Rational> tag = run.tag(instant, clock);
        RunRow& cell = cells.emplace_back(RunRow{number, instant + 1, clock, value == tick_present ? 1 : 0});
        if (value == tick_free) cell.ticks = -1;
        if (tag) cell.tag = tag->to_string();
        if (cell.tag.size() > max_tag_length) cell.tag = "too long";
      }
    }
    return !cells.empty() && cells.size() + run.instants.size() * clocks <= max_run_table_rows;
  });
  return {"runs",
          {column_of("run", cells, std::mem_fn(&RunRow::run)),
           column_of("instant", cells, std::mem_fn(&RunRow::instant)),
           column_of("clock", cells, std::mem_fn(&RunRow::clock)),
           column_of("ticks", cells, std::mem_fn(&RunRow::ticks)),
           column_of("tag", cells, std::mem_fn(&RunRow::tag))}};
}

}  // namespace

std::vector<Table> make_tesl_tables(const TeslJob& job) {
  const TeslSession& session = job.session();
  std::vector<Table> tables{
      tesl_result_fields().table("results", std::span(&job, 1)),
      {"clocks", {column_of("name", job.script().clocks, std::mem_fn(&ClockInfo::name))}},
      levels_table(session.solver().history())};
  if (!session.ctl_results().empty())
    tables.push_back(formula_result_fields().table("ctl", formula_results(job)));
  if (job.is_counting()) {
    tables.push_back(pattern_count_fields().table("counts", pattern_counts(job)));
  } else if (job.is_answered()) {
    tables.push_back(runs_table(job));
  }
  return tables;
}

}  // namespace assay::tesl
