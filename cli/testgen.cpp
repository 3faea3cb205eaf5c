#include "cli/campaign_session.h"
#include "cli/check_options.h"
#include "cli/commands.h"
#include "cli/suite_file.h"
#include "cluster/launcher.h"
#include "kernel/requirements/testgen/testgen_job.h"

namespace assay::cli {

CampaignSpec make_campaign_spec(const TestgenCommand& command) {
  constexpr std::uint64_t deepest = 10'000;
  testgen::TestgenRequest request{.input = read_input(command.input),
                                  .component = command.component.value_or(""),
                                  .goals = command.goals,
                                  .invariants = command.invariants,
                                  .assumptions = command.assumptions,
                                  .effort = read_effort(command.effort)};
  request.wants_sequences =
      command.sequences || command.driver || !command.goals.empty() || !command.invariants.empty();
  if (!request.wants_sequences && (!command.assumptions.empty() || command.depth))
    reject("--assume and --depth are for --sequences");
  if (command.depth) request.depth = static_cast<std::uint32_t>(command.depth->as_integer(0, deepest));
  if (command.driver) request.driver = read_suite(*command.driver);
  if (command.driver && request.driver.cases.empty()) reject("the driving suite has no tests");
  request.seed = read_seed(command.input.seed).value_or(0);
  CampaignSpec spec = single_job_spec(command.input.model, {}, [request](std::uint64_t) {
    return std::make_unique<testgen::TestgenJob>(request);
  });
  spec.seed = request.seed;
  if (command.driver) spec.inputs.push_back(*command.driver);
  return spec;
}

ExitStatus run_testgen_command(const TestgenCommand& command, const std::string& command_line,
                               proto::Transport& workers) {
  SessionOptions options = command.session;
  OutputOptions output = command.output;
  if (options.json && options.exports.prints_csv)
    reject("--json and --csv cannot both be printed", "give --csv a file");
  if (is_suite_file(output)) {
    export_suite_to(*output.file, options.exports);
    output.file.reset();
  }
  return CampaignSession(options).start(make_campaign_spec(command), output,
                                        cluster::launched_rank().has_value(), command_line, workers);
}

}  // namespace assay::cli
