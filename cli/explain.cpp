// `assay explain` says what each property means, with example traces.

#include "campaign/check_request_builder.h"
#include "cli/commands.h"
#include "report/check/explanation_text.h"

namespace assay::cli {

ExitStatus run_explain_command(const ExplainCommand& command) {
  smc::explain_properties(
      campaign::make_simulation_request(command.input, 0, terminal_messages()),
      [](const smc::PropertyExplanation& explanation) { print(report::describe(explanation) + '\n'); });
  print("The traces are made up to show the meaning. They are not runs of the model.\n");
  return ExitStatus::Done;
}

}  // namespace assay::cli
