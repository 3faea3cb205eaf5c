#include <numeric>

#include "kernel/jobs/tesl_job.h"

namespace assay::jobs {
namespace {

constexpr std::size_t most_cells = 1'000'000;
constexpr std::size_t longest_tag = 64;

std::uint8_t is_exact(const tesl::Figures& figures) { return figures.is_exact() ? 1 : 0; }

Table levels_table(const tesl::History& history) {
  std::vector<std::uint64_t> instants(history.length());
  std::iota(instants.begin(), instants.end(), 1);
  const auto column = [&](const char* name, auto figure) {
    return column_of(name, instants,
                     [&](std::uint64_t instant) { return history.census(instant - 1).*figure; });
  };
  using Census = tesl::History::Census;
  return {"levels",
          {{"instant", instants},
           column("states", &Census::states),
           column("edges", &Census::edges),
           column("runs", &Census::runs)}};
}

Table runs_table(const TeslJob& job) {
  struct Cell {
    std::uint64_t run, instant, clock;
    std::int64_t ticks;
    std::string tag;
  };
  std::vector<Cell> cells;
  const std::size_t clocks = job.script().clocks.size();
  std::uint64_t number = 0;
  job.for_each_run([&](const tesl::Run& run) {
    ++number;
    for (std::size_t instant = 0; instant < run.instants.size() && cells.size() < most_cells; ++instant) {
      for (tesl::Clock clock = 0; clock < clocks; ++clock) {
        const char value = run.instants[instant][clock];
        const std::optional<tesl::Rational> tag = run.tag(instant, clock);
        Cell& cell = cells.emplace_back(Cell{number, instant + 1, clock, value == tesl::ticks ? 1 : 0});
        if (value == tesl::free_value) cell.ticks = -1;
        if (tag) cell.tag = tag->spell();
        if (cell.tag.size() > longest_tag) cell.tag = "too long";
      }
    }
    return !cells.empty() && cells.size() + run.instants.size() * clocks <= most_cells;
  });
  return {"runs",
          {column_of("run", cells, std::mem_fn(&Cell::run)),
           column_of("instant", cells, std::mem_fn(&Cell::instant)),
           column_of("clock", cells, std::mem_fn(&Cell::clock)),
           column_of("ticks", cells, std::mem_fn(&Cell::ticks)),
           column_of("tag", cells, std::mem_fn(&Cell::tag))}};
}

}  // namespace

std::vector<Table> answer_tables(const TeslJob& job) {
  const tesl::Session& session = job.session();
  using Texts = std::vector<std::string>;
  std::vector<Table> tables{
      {"results",
       {{"verdict", Texts{std::string(name_of(job.verdict()))}},
        {"steps", std::vector{session.solver().length()}},
        {"run_count", Texts{session.solver().run_count().spell()}},
        {"is_exact", std::vector{is_exact(session.solver().figures())}}}},
      {"clocks", {column_of("name", job.script().clocks, std::mem_fn(&tesl::ClockInfo::name))}},
      levels_table(session.solver().history())};
  if (!session.ctl_results().empty()) {
    tables.push_back({"ctl",
                      {column_of("formula", session.ctl_results(),
                                 [&](const auto& checked) {
                                   return std::string(job.script().statements[checked.first].span.text());
                                 }),
                       column_of("verdict", session.ctl_results(), [](const auto& checked) {
                         return std::string(checked.second.verdict());
                       })}});
  }
  if (job.is_counting()) {
    tables.push_back({"counts",
                      {column_of("prefix_patterns", session.counts(),
                                 [](const tesl::Figures& f) { return f.runs.spell(); }),
                       column_of("finished_patterns", session.counts(),
                                 [](const tesl::Figures& f) { return f.finished_runs.spell(); }),
                       column_of("is_exact", session.counts(), is_exact)}});
  } else if (job.is_answered()) {
    tables.push_back(runs_table(job));
  }
  return tables;
}

}  // namespace assay::jobs
