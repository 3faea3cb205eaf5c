// Draws the witnesses of a check, which are single runs that show a fault, a violation or an example.
// kernel/smc/witness_runs.h chooses and replays them.

#include <algorithm>
#include <array>

#include "kernel/simulation/trace/variable_selection.h"
#include "kernel/smc/witness_runs.h"
#include "report/check/check_figures.h"
#include "report/check/check_text.h"
#include "report/html/figure_list.h"
#include "report/html/run_figure.h"

namespace assay::report {
namespace {

Html draw_witness(const CheckView& check, const smc::WitnessRun& witness, const std::string& simulate) {
  const auto& [kind, query, run] = witness;
  const smc::QuerySet& query_set = check.query_set();
  const smc::QueryState& query_state = check.query_state(query);
  const smc::RunReplay replay = replay_witness_run(check.job, witness);

  constexpr std::array verbs{"faults", "violates", "satisfies"};
  trace::ChartOptions chart{fmt::format("Run {} {}{}{}", run, verbs.at(static_cast<std::size_t>(kind)),
                                        kind == smc::WitnessRun::Kind::Fault ? ", in " : " ",
                                        query_set.title(query))};
  if (const std::optional<Diagnostic> fault = replay.fault()) {
    chart.markers.push_back({static_cast<double>(replay.last_step()), "fault: " + fault->message});
  } else if (const simulation::RunOutcome& outcome = replay.outcomes().front();
             outcome.verdict != simulation::RunVerdict::Undecided) {
    chart.markers.push_back(
        {static_cast<double>(std::min<std::uint64_t>(outcome.steps, replay.last_step())), "decided here"});
  }
  const ir::Program& program = replay.group().program;
  const frontends::Property& property = query_set.property(query);
  return draw_run(
      {program, trace::declared_variables(program),
       [&](const trace::TraceVisitor& visit) { replay.for_each_state(visit); }},
      chart, property.text + ' ' + property.formula,
      fmt::format(
          "{}{}To see all of it: {} --result {} --run {}",
          query_state.plan.quantity.is_weighted() ? "This run was pushed towards the rare event. " : "",
          replay.hit_step_cap() ? fmt::format("These are its first {} steps. ", replay.last_step()) : "",
          simulate, query, run));
}

}  // namespace

Html draw_witnesses(const CheckView& check, const std::string& simulate) {
  FigureList figure_list(max_runs_drawn);
  for (const smc::WitnessRun& witness : select_witness_runs(check.job))
    figure_list.add([&] { return draw_witness(check, witness, simulate); });
  return figure_list.html();
}

}  // namespace assay::report
