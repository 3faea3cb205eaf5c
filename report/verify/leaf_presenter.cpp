#include "report/verify/leaf_presenter.h"

#include <fmt/format.h>

#include "kernel/simulation/trace/csv_writer.h"
#include "kernel/simulation/trace/vcd_writer.h"
#include "report/html/run_figure.h"
#include "report/text/number_format.h"

namespace assay::report {
namespace {

/// Says how far the searches have come.
std::string describe_searches(const verify::LeafJob& job) {
  std::uint64_t states = 0;
  std::uint64_t depth = 0;
  for (const verify::ObligationCache::PendingObligation& obligation : job.obligations().requests()) {
    const auto known = job.obligations().results().find(obligation.key);
    if (known == job.obligations().results().end()) continue;
    states += known->second.statistics.states;
    if (known->second.is_pending()) depth = std::max(depth, known->second.statistics.depth);
  }
  return fmt::format("{} states, depth {}", format_si(static_cast<double>(states)), depth);
}

}  // namespace

bool LeafPresenter::has_work_left() const {
  const auto [done, expected] = leaves_.progress();
  return expected != static_cast<double>(done);
}

std::string LeafPresenter::format_progress(const ProgressSnapshot& snapshot) const {
  const auto& [done, expected] = snapshot.progress;
  return fmt::format("{} of {}  {}", done,
                     pluralize(expected ? static_cast<std::uint64_t>(*expected) : done, "leaf"),
                     describe_searches(leaves_));
}

ResumeAdvice LeafPresenter::resume_advice() const {
  return {"stopped early; finished leaves are kept. To go on",
          "a budget is spent. To go on, give more --memory, --depth or --runs to"};
}

std::string LeafPresenter::budget_options() const {
  const auto option = [](std::string_view flag, std::optional<std::uint64_t> value) {
    return value ? fmt::format(" {} {}", flag, *value) : "";
  };
  const auto& [memory, depth, runs] = leaves_.limits();
  return option("--memory", memory) + option("--depth", depth) + option("--runs", runs);
}

void LeafPresenter::export_counterexample(const verify::Counterexample* found, const std::string& title,
                                          const ExportVisitor& visit) const {
  if (found == nullptr) return;
  const std::string subject = "the run for " + title;
  const std::string scope = std::filesystem::path(leaves_.sources().front()->name).stem().string();
  visit({ExportFormat::Csv, subject, [&](const trace::TextSink& sink) { write_csv(found->trace(), sink); }});
  visit({ExportFormat::Vcd, subject,
         [&](const trace::TextSink& sink) { write_vcd(found->trace(), scope, sink); }});
}

Html draw_counterexample(const verify::Counterexample& found, const std::string& title,
                         std::string_view subject) {
  const verify::ReplayedRun& run = found.run();
  trace::ChartOptions chart{title};
  if (const auto start = run.loop_start())
    chart.markers.push_back({static_cast<double>(*start), "repeats from here"});
  if (const std::optional<Diagnostic>& fault = run.fault())
    chart.markers.push_back({static_cast<double>(run.steps().size() - 1), "fault: " + fault->message});
  return draw_run(found.trace(), chart, subject, "The interpreter has replayed this run.");
}

}  // namespace assay::report
