// `assay simulate` prints one run of a model.

#include "campaign/single_run.h"
#include "cli/commands.h"
#include "kernel/simulation/trace/csv_writer.h"
#include "kernel/simulation/trace/vcd_writer.h"
#include "report/check/simulated_run_text.h"

namespace assay::cli {
namespace {

void print_run(const smc::SimulatedRun& simulation, const SimulateCommand& command) {
  if (command.json) {
    report::write_run_json(simulation, print);
    return;
  }
  if (command.csv) {
    write_csv(simulation.trace(), print);
  } else if (command.vcd) {
    write_vcd(simulation.trace(), std::filesystem::path(simulation.model_name).stem().string(), print);
  } else if (command.svg) {
    report::write_run_chart(simulation, print, warn);
  } else {
    report::write_run_table(simulation, print);
    print("\n" + report::describe_outcomes(simulation));
    return;
  }
  flush_output();
  print_to_stderr(report::describe_outcomes(simulation));
}

}  // namespace

ExitStatus run_simulate_command(const SimulateCommand& command) {
  const smc::SimulatedRun simulation = campaign::simulate(command.simulate, terminal_messages());
  print_run(simulation, command);
  flush_output();
  print_to_stderr(report::describe_diagnostics(simulation));
  if (const std::optional<Diagnostic> error = simulation.replay.error()) throw InputError({*error});
  return simulation.has_violation() ? ExitStatus::Violated : ExitStatus::Done;
}

}  // namespace assay::cli
