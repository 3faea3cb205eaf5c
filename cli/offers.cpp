#include "cli/offers.h"

namespace assay::cli {

std::vector<Offer> offered_commands() {
  std::vector<Offer> offers;
  const auto offer = [&]<class Kind>(Kind blank, const char* name, const char* summary) {
    Offer& added = offers.emplace_back(Offer{name, summary, std::make_unique<Command>(std::move(blank))});
    Kind& command = std::get<Kind>(*added.command);
    describe(added.usage, command);
    if constexpr (requires { command.time_limit; })
      added.usage.add("--time-limit", "90s", command.time_limit, "Give up then, with status 3");
  };
  offer(CheckCommand{}, "check", "Estimate properties of a model by simulation");
  offer(VerifyCommand{}, "verify", "Decide properties on all runs of a model");
  offer(ArgueCommand{}, "argue", "Discharge an argument, whose claims are split into leaves");
  offer(TeslCommand{}, "tesl", "Solve, explore or monitor a TESL specification");
  offer(RunCommand{}, "run", "Run the jobs of a campaign file together");
  offer(ResumeCommand{}, "resume", "Go on with a campaign, or extend a finished one");
  offer(StatusCommand{}, "status", "Show a campaign's progress and bounds, also while it runs");
  offer(ReportCommand{}, "report", "Write a campaign's results as a page, or as CSV");
  offer(SimulateCommand{}, "simulate", "Print or chart one run, or compare it with a reference");
  offer(ExplainCommand{}, "explain",
        "Show what a property means, with a trace that satisfies it and one that violates it");
  offer(ImportCommand{}, "import", "Turn Word documents into .req text, or write their template");
  offer(LintCommand{}, "lint", "Find errors in a model without a property to check");
  offer(DiagramCommand{}, "diagram", "Draw modes, modules, variables, components or a scenario");
  offer(TestgenCommand{}, "testgen", "Generate MC/DC tests, or sequences of inputs");
  offer(TestCommand{}, "test", "Replay tests on a model, or back to back with an implementation");
  offer(CodegenCommand{}, "codegen", "Write a deterministic model or component as C99");
  offer(SubmitCommand{}, "submit", "Hand a campaign to Slurm");
  return offers;
}

}  // namespace assay::cli
