#include "report/tesl/tesl_text.h"

#include <fmt/format.h>

#include <numeric>

#include "kernel/tesl/render.h"
#include "kernel/tesl/tesl_result.h"
#include "report/text/number_format.h"
#include "report/text/text_table.h"

namespace assay::report {
namespace {

constexpr std::uint64_t max_run_shown_when_stopped = 100'000;

std::string describe_first_run(const tesl::TeslJob& job) {
  std::string text;
  tesl::ClockIds all(job.script().clocks.size());
  std::iota(all.begin(), all.end(), 0);
  job.for_each_run([&](const tesl::TeslRun& run) {
    text = "The first run so far:\n" + as_table(run, all);
    return false;
  });
  return text;
}

std::string describe_prefixes(const tesl::PrefixSolver& solver) {
  const std::string runs = solver.run_count().to_string();
  return fmt::format("{}{} run{} of {}, in {}", solver.statistics().is_exact() ? "" : "at most ", runs,
                     runs == "1" ? "" : "s", pluralize(solver.length(), "instant"),
                     pluralize(solver.statistics().states, "state"));
}

}  // namespace

std::vector<TextRow> count_rows(const tesl::TeslJob& job) {
  return tesl::pattern_count_fields().text_table(pattern_counts(job));
}

std::string describe_results(const tesl::TeslJob& job) {
  if (job.is_counting()) return format_table(count_rows(job));
  const std::uint64_t length = job.session().solver().length();
  const bool shows_run = !job.is_answered() && length > 0 && length <= max_run_shown_when_stopped;
  return (shows_run ? describe_first_run(job) : "") + describe_verdict(job);
}

std::string describe_verdict(const tesl::TeslJob& job) {
  const tesl::TeslSession& session = job.session();
  const tesl::PrefixSolver& solver = session.solver();
  if (!job.is_answered()) return fmt::format("Not finished: {}.\n", describe_prefixes(solver));
  if (session.verdict() == tesl::TeslVerdict::Unsatisfiable) return "Unsatisfiable.\n";
  if (session.verdict() == tesl::TeslVerdict::Unknown && solver.length() == 0)
    return "Unknown: no run goes on for ever, and no instant was solved.\n";
  if (session.verdict() == tesl::TeslVerdict::Unknown)
    return fmt::format("Unknown: {}, but the equations of none could be decided.\n",
                       describe_prefixes(solver));
  if (solver.length() > 0) return fmt::format("Satisfiable: {}.\n", describe_prefixes(solver));
  return session.ctl_results().empty() ? "No instant was solved: @run or @step does that.\n" : "";
}

}  // namespace assay::report
