#include <algorithm>
#include <array>
#include <utility>

#include "kernel/simulation/trace/variable_selection.h"
#include "kernel/smc/run_replay.h"
#include "report/html/check_figures.h"
#include "report/html/figure_list.h"
#include "report/html/run_figure.h"
#include "report/text/check_text.h"

namespace assay::report {
namespace {

/// The interpreter makes a run three times over for its chart.
constexpr std::uint32_t max_witness_length = 100'000;

struct WitnessRun {
  enum class Kind : std::uint8_t { Fault, Violation, Example };  ///< The most telling first.

  Kind kind;
  std::size_t query;
  std::uint64_t run;
};

std::optional<WitnessRun> witness_of(const CheckView& check, std::size_t query) {
  using enum WitnessRun::Kind;
  const smc::QueryState& query_state = check.query_state(query);
  const frontends::Property& property = check.query_set().property(query);
  if (check.job.is_outdated(query)) return std::nullopt;
  // A replication of splitting is a tree of runs.
  if (!query_state.error.empty() || query_state.plan.quantity.sampling == stats::SamplingMethod::Splitting)
    return std::nullopt;
  if (const auto run = query_state.tally.first_faulted_run()) return WitnessRun{Fault, query, *run};
  if (property.is_reward || property.is_long_run) return std::nullopt;
  const bool wants_violation = property.should_hold || query_state.plan.quantity.is_complement;
  const auto run = query_state.tally.first_run(wants_violation ? simulation::RunVerdict::Violated
                                                               : simulation::RunVerdict::Satisfied);
  if (!run) return std::nullopt;
  return WitnessRun{wants_violation ? Violation : Example, query, *run};
}

/// The most telling one of each property, at its longest horizon.
std::vector<WitnessRun> witnesses_of(const CheckView& check) {
  const std::size_t properties = check.query_set().properties().size();
  std::vector<WitnessRun> all;
  for (std::size_t property = 0; property < properties; ++property) {
    std::optional<WitnessRun> best;
    for (std::size_t query = property; query < check.results.size(); query += properties) {
      const std::optional<WitnessRun> next = witness_of(check, query);
      if (next && (!best || next->kind <= best->kind)) best = next;
    }
    const auto is_same_fault = [&](const WitnessRun& other) {
      return other.kind == WitnessRun::Kind::Fault && other.kind == best->kind && other.run == best->run;
    };
    if (best && std::ranges::none_of(all, is_same_fault)) all.push_back(*best);
  }
  std::ranges::sort(all, {}, [](const WitnessRun& each) { return std::pair(each.kind, each.query); });
  return all;
}

Html draw_witness(const CheckView& check, const WitnessRun& witness, const std::string& simulate) {
  const auto& [kind, query, run] = witness;
  const smc::QuerySet& query_set = check.query_set();
  const smc::QueryState& query_state = check.query_state(query);
  simulation::RunRules rules = check.job.request().rules;
  rules.max_steps = std::min(rules.max_steps, max_witness_length);
  const smc::RunReplay replay(query_set, {&query, 1}, rules, run, query_set.horizon(query), {},
                              query_state.tuning);

  constexpr std::array verbs{"faults", "violates", "satisfies"};
  trace::ChartOptions chart{fmt::format("Run {} {}{}{}", run, verbs.at(static_cast<std::size_t>(kind)),
                                        kind == WitnessRun::Kind::Fault ? ", in " : " ",
                                        title_of(query_set, query))};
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
  for (const WitnessRun& witness : witnesses_of(check))
    figure_list.add([&] { return draw_witness(check, witness, simulate); });
  return figure_list.html();
}

}  // namespace assay::report
