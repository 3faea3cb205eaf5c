#include "cli/command_table.h"

namespace assay::cli {

std::vector<CommandEntry> command_table() {
  std::vector<CommandEntry> entries;
  const auto add_command = [&]<class Kind>(Kind blank, const char* name, const char* summary) {
    CommandEntry& added =
        entries.emplace_back(CommandEntry{name, summary, std::make_unique<CliCommand>(std::move(blank))});
    Kind& command = std::get<Kind>(*added.command);
    declare_parameters(added.usage, command);
    if constexpr (requires { command.time_limit; })
      added.usage.add("--time-limit", "90s", command.time_limit, "Give up then, with status 3");
  };
  add_command(CheckCommand{}, "check", "Estimate properties of a model by simulation");
  add_command(VerifyCommand{}, "verify", "Decide properties on all runs of a model");
  add_command(ArgueCommand{}, "argue", "Discharge an argument, whose claims are split into leaves");
  add_command(TeslCommand{}, "tesl", "Solve, explore or monitor a TESL specification");
  add_command(RunCommand{}, "run", "Run the jobs of a campaign file together");
  add_command(ResumeCommand{}, "resume", "Go on with a campaign, or extend a finished one");
  add_command(StatusCommand{}, "status", "Show a campaign's progress and bounds, also while it runs");
  add_command(ReportCommand{}, "report", "Write a campaign's results as a page, or as CSV");
  add_command(SimulateCommand{}, "simulate", "Print or chart one run, or compare it with a reference");
  add_command(ExplainCommand{}, "explain",
              "Show what a property means, with a trace that satisfies it and one that violates it");
  add_command(ImportCommand{}, "import", "Turn Word documents into .req text, or write their template");
  add_command(LintCommand{}, "lint", "Find errors in a model without a property to check");
  add_command(DiagramCommand{}, "diagram", "Draw modes, modules, variables, components or a scenario");
  add_command(TestgenCommand{}, "testgen", "Generate MC/DC tests, or sequences of inputs");
  add_command(TestCommand{}, "test", "Replay tests on a model, or back to back with an implementation");
  add_command(CodegenCommand{}, "codegen", "Write a deterministic model or component as C99");
  add_command(SubmitCommand{}, "submit", "Hand a campaign to Slurm");
  return entries;
}

}  // namespace assay::cli
