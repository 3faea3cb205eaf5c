#include <fmt/format.h>

#include "cli/campaign_json.h"
#include "cli/commands.h"
#include "cli/simulated_run_text.h"
#include "kernel/simulation/trace/csv_writer.h"
#include "kernel/simulation/trace/svg_chart.h"
#include "kernel/simulation/trace/vcd_writer.h"
#include "report/text/text_table.h"

namespace assay::cli {
namespace {

/// More would make a chart too tall to read, and for some viewers to open.
constexpr std::size_t max_panels = 100;

void print_table(const trace::RunTrace& trace) {
  std::vector<std::size_t> widths;
  for_each_row(trace, trace::TimeFormat::Rounded,
               [&](const report::TextRow& row) { report::widen_columns(widths, row); });
  for_each_row(trace, trace::TimeFormat::Rounded,
               [&](const report::TextRow& row) { print(report::format_row(row, widths)); });
}

std::vector<trace::ChartMarker> chart_markers(const SimulatedRun& simulation) {
  std::vector<trace::ChartMarker> markers;
  if (simulation.comparison && simulation.comparison->first) {
    const trace::SignalSample& expected = simulation.comparison->first->expected;
    markers.push_back(
        {expected.step, fmt::format("{} diverges", simulation.model()[expected.variable].name)});
  }
  if (const std::optional<Diagnostic> fault = simulation.replay.fault())
    markers.push_back({static_cast<double>(simulation.replay.last_step()), "fault: " + fault->message});
  return markers;
}

void print_chart(const SimulatedRun& simulation) {
  trace::RunTrace trace = simulation.trace();
  if (trace.shown.size() > max_panels) {
    warn(fmt::format("the chart has the first {} of {} variables; --show picks others", max_panels,
                     trace.shown.size()));
    trace.shown.resize(max_panels);
  }
  const smc::RunReplay& replay = simulation.replay;
  write_chart(trace,
              {.title = fmt::format("{}, run {} of seed {}", simulation.model_name, replay.run(),
                                    replay.rules().seed),
               .reference = simulation.reference ? simulation.reference->samples
                                                 : std::span<const trace::SignalSample>{},
               .markers = chart_markers(simulation)},
              print);
}

void print_run(const SimulatedRun& simulation, const SimulateCommand& command) {
  if (command.json) {
    print_json(simulation);
    return;
  }
  if (command.csv) {
    write_csv(simulation.trace(), print);
  } else if (command.vcd) {
    write_vcd(simulation.trace(), std::filesystem::path(simulation.model_name).stem().string(), print);
  } else if (command.svg) {
    print_chart(simulation);
  } else {
    print_table(simulation.trace());
    print("\n" + describe_outcomes(simulation));
    return;
  }
  flush_output();
  print_to_stderr(describe_outcomes(simulation));
}

}  // namespace

ExitStatus run_simulate_command(const SimulateCommand& command) {
  const SimulatedRun simulation = make_simulated_run(command);
  print_run(simulation, command);
  flush_output();
  print_to_stderr(describe_diagnostics(simulation));
  if (const std::optional<Diagnostic> error = simulation.replay.error()) throw InputError({*error});
  const bool diverges = simulation.comparison && !simulation.comparison->agrees();
  return diverges || (simulation.replay.fault() && !simulation.expects_fault) ? ExitStatus::Violated
                                                                              : ExitStatus::Done;
}

}  // namespace assay::cli
