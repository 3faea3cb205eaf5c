#include "cli/tesl_text.h"

#include <fmt/core.h>

#include <numeric>

#include "cli/figures.h"
#include "cli/files.h"
#include "cli/terminal.h"
#include "cli/text_table.h"
#include "kernel/base/shell.h"
#include "kernel/tesl/render.h"

namespace assay::cli {
namespace {

/// To show a run, its tags are worked out again, which must not hold up a stop.
constexpr std::uint64_t longest_run_shown_on_a_stop = 100'000;

std::string describe_counts(const std::vector<tesl::Figures>& counts) {
  std::vector<Row> rows{{"instants", "patterns", "of finished runs"}};
  for (const tesl::Figures& count : counts)
    rows.push_back({std::to_string(rows.size()), count.runs.spell(), count.finished_runs.spell(),
                    count.is_exact() ? "" : "at most: some equations are undecided"});
  return tabulate(rows);
}

std::string describe_first_run(const jobs::TeslJob& job) {
  std::string text;
  tesl::Clocks all(job.script().clocks.size());
  std::iota(all.begin(), all.end(), 0);
  job.session().solver().for_each_run([&](const tesl::Run& run) {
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

Herald::Herald(const SittingOptions& options)
    : folder_(options.exports.folder.value_or("")), write_(options.json ? tell : print) {
  if (options.exports.folder && !is_directory(folder_))
    reject(fmt::format("there is no folder '{}'", folder_.string()));
}

void Herald::announce(const tesl::Notice& notice, const std::string& job) {
  using enum tesl::Notice::Kind;
  if (notice.kind == Text && std::exchange(last_job_, job) != job) write_(fmt::format("From job {}:\n", job));
  if (notice.kind == Text) write_(notice.text);
  if (notice.kind == Warning) tell(notice.text);
  if (notice.kind == File || notice.kind == Pdf) save(notice, job);
}

void Herald::save(const tesl::Notice& notice, const std::string& job) const try {
  const std::string path = folder_ / (job.empty() ? notice.file : job + '-' + notice.file);
  write_file(path, notice.text);
  note(notice.kind == tesl::Notice::Kind::Pdf
           ? fmt::format("wrote {}; for a PDF, run: pdflatex {}", path, shell_word(path))
           : "wrote " + path);
} catch (const MachineError& error) {
  warn(error.what());  // The work is worth more than its picture.
}

void Herald::follow(const coordinator::Campaign& campaign) {
  announced_.resize(campaign.jobs.size());
  for (std::size_t i = 0; i < campaign.jobs.size(); ++i) {
    const auto* job = as<jobs::TeslJob>(campaign.jobs[i]);
    if (job == nullptr || announced_[i] >= job->notices().size()) continue;
    while (announced_[i] < job->notices().size())
      announce(job->notices()[announced_[i]++], campaign.jobs[i].name);
    flush_output();
  }
}

std::string describe_results(const jobs::TeslJob& job) {
  const tesl::Session& session = job.session();
  const tesl::Solver& solver = session.solver();
  if (job.is_counting()) return describe_counts(session.counts());
  if (!job.is_answered()) {
    const bool is_shown = solver.length() > 0 && solver.length() <= longest_run_shown_on_a_stop;
    return fmt::format("{}Not finished: {}.\n", is_shown ? describe_first_run(job) : "",
                       describe_prefixes(solver));
  }
  if (session.verdict() == tesl::Verdict::Unsatisfiable) return "Unsatisfiable.\n";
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
