#include <algorithm>
#include <cstdlib>
#include <numeric>

#include "kernel/tesl/render.h"
#include "kernel/tesl/tesl_result.h"
#include "report/html/figure_list.h"
#include "report/html/plots.h"
#include "report/tesl/tesl_presenter.h"
#include "report/tesl/tesl_text.h"

// The part of the HTML page for a TESL job: its verdict, the results of its CTL formulas, and timing diagrams
// of its runs. A job that only counts tick patterns gets a curve and a table of the counts instead.

namespace assay::report {
namespace {

constexpr std::size_t max_timing_diagrams = 6;

/// A longer run is not drawn, because all its tags must be computed even to draw its beginning.
constexpr std::uint64_t max_tesl_run_length = 1'000'000;

Html draw_timing(const tesl::TeslRun& run, const tesl::TeslScript& script, std::string caption) {
  tesl::ClockIds all(script.clocks.size());
  std::iota(all.begin(), all.end(), 0);
  if (run.instants.size() > tesl::max_instants_drawn)
    caption += fmt::format(" These are the first {} of its {} instants.", tesl::max_instants_drawn,
                           run.instants.size());
  for (const std::string& remark : run.notes) caption += '\n' + remark;
  return figure(as_svg(run, all), caption);
}

Html draw_runs(const tesl::TeslJob& job) {
  const tesl::PrefixSolver& solver = job.session().solver();
  if (solver.length() == 0) return {};
  if (solver.length() > max_tesl_run_length)
    return paragraph("They are too long to draw; --json lists them.");
  Html diagrams;
  std::size_t count = 0;
  solver.for_each_run([&](const tesl::TeslRun& run) {
    diagrams += draw_timing(
        run, job.script(),
        fmt::format("Run {} of {}{}. An arrow is a tick, and a number a clock's time.", ++count,
                    solver.statistics().is_exact() ? "" : "at most ", solver.run_count().to_string()));
    return count < max_timing_diagrams;
  });
  return diagrams;
}

Html list_formulas(const tesl::TeslJob& job) {
  const std::vector<tesl::FormulaResult> formulas = formula_results(job);
  FigureList refutations(max_timing_diagrams);
  for (const tesl::FormulaResult& checked : formulas) {
    const tesl::CtlResult& result = checked.answer;
    if (!result.run) continue;
    const std::string loop =
        result.loop_start ? fmt::format(" It repeats from instant {}.", *result.loop_start + 1) : "";
    refutations.add([&] {
      return draw_timing(*result.run, job.script(),
                         fmt::format("This run refutes {}.{}", checked.formula, loop));
    });
  }
  return table(tesl::formula_result_fields().text_table(formulas)) + refutations.html();
}

Html draw_counts(const std::vector<tesl::LevelStatistics>& counts) {
  PlotCurve curve;
  for (const tesl::LevelStatistics& count : counts) {
    const double patterns = std::strtod(count.runs.to_string().c_str(), nullptr);
    curve.points.push_back({static_cast<double>(curve.points.size() + 1), patterns, {patterns, patterns}});
  }
  return counts.size() < 2 ? Html()
                           : figure(plot_curves({"Patterns", "instants", {curve}}),
                                    std::ranges::all_of(counts, &tesl::LevelStatistics::is_exact)
                                        ? "The table has them to the last digit."
                                        : "Some are only upper bounds, as the table says.");
}

}  // namespace

Html job_section(const tesl::TeslJob& job) {
  const tesl::TeslSession& session = job.session();
  if (job.is_counting()) return draw_counts(session.counts()) + table(count_rows(job));
  std::string warnings;
  for (const Notice& notice : job.notices())
    warnings += notice.kind == Notice::Kind::Warning ? notice.text : "";
  const std::optional<tesl::TeslUnsatCore>& conflict = session.unsat_core();
  return paragraph(describe_verdict(job)) + diagnostics_block(warnings) +
         listing(conflict ? describe(*conflict, job.script()) : "") +
         subsection("Formulas", list_formulas(job)) + subsection("Timing diagrams", draw_runs(job));
}

}  // namespace assay::report
