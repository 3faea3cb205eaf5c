#include "cli/words/tesl_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "cli/words/figures.h"
#include "cli/words/text_table.h"
#include "kernel/tesl/render.h"

namespace assay::cli {
namespace {

constexpr std::uint64_t longest_run_shown_on_a_stop = 100'000;

std::string describe_first_run(const jobs::TeslJob& job) {
  std::string text;
  tesl::Clocks all(job.script().clocks.size());
  std::iota(all.begin(), all.end(), 0);
  job.for_each_run([&](const tesl::Run& run) {
    text = "The first run so far:\n" + as_table(run, all);
    return false;
  });
  return text;
}

std::string describe_prefixes(const tesl::Solver& solver) {
  const std::string runs = solver.run_count().spell();
  return fmt::format("{}{} run{} of {}, in {}", solver.figures().is_exact() ? "" : "at most ", runs,
                     runs == "1" ? "" : "s", count_of(solver.length(), "instant"),
                     count_of(solver.figures().states, "state"));
}

}  // namespace

std::vector<Row> rows_of(const std::vector<tesl::Figures>& counts) {
  std::vector<Row> rows{{"instants", "patterns", "of finished runs"}};
  for (const tesl::Figures& count : counts)
    rows.push_back({std::to_string(rows.size()), count.runs.spell(), count.finished_runs.spell(),
                    count.is_exact() ? "" : "at most: some equations are undecided"});
  return rows;
}

std::string describe_results(const jobs::TeslJob& job) {
  if (job.is_counting()) return tabulate(rows_of(job.session().counts()));
  const std::uint64_t length = job.session().solver().length();
  const bool shows_run = !job.is_answered() && length > 0 && length <= longest_run_shown_on_a_stop;
  return (shows_run ? describe_first_run(job) : "") + describe_verdict(job);
}

std::string describe_verdict(const jobs::TeslJob& job) {
  const tesl::Session& session = job.session();
  const tesl::Solver& solver = session.solver();
  if (!job.is_answered()) return fmt::format("Not finished: {}.\n", describe_prefixes(solver));
  if (session.verdict() == tesl::Verdict::Unsatisfiable) return "Unsatisfiable.\n";
  if (session.verdict() == tesl::Verdict::Unknown && solver.length() == 0)
    return "Unknown: no run goes on for ever, and no instant was solved.\n";
  if (session.verdict() == tesl::Verdict::Unknown)
    return fmt::format("Unknown: {}, but the equations of none could be decided.\n",
                       describe_prefixes(solver));
  if (solver.length() > 0) return fmt::format("Satisfiable: {}.\n", describe_prefixes(solver));
  return session.ctl_results().empty() ? "No instant was solved: @run or @step does that.\n" : "";
}

std::string glimpse(const jobs::TeslJob& job) {
  const tesl::Solver& solver = job.session().solver();
  return fmt::format("{}  {} states", count_of(solver.length(), "instant"),
                     abbreviate(static_cast<double>(solver.figures().states)));
}

bool has_bad_news(const tesl::Session& session) {
  return session.verdict() != tesl::Verdict::Satisfiable ||
         std::ranges::any_of(session.ctl_results(),
                             [](const auto& checked) { return !checked.second.holds.value_or(false); });
}

}  // namespace assay::cli
