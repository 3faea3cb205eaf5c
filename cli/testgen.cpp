#include "cli/check_options.h"
#include "cli/commands.h"
#include "cli/sitting.h"
#include "cli/suite_file.h"
#include "cluster/launcher.h"

namespace assay::cli {

Blueprint blueprint_of(const TestgenCommand& command) {
  constexpr std::uint64_t deepest = 10'000;
  jobs::TestgenRequest request{.input = read_input(command.subject),
                               .component = command.component.value_or(""),
                               .goals = command.goals,
                               .invariants = command.invariants,
                               .assumptions = command.assumptions,
                               .effort = read_effort(command.effort)};
  request.wants_sequences =
      command.sequences || command.driver || !command.goals.empty() || !command.invariants.empty();
  if (!request.wants_sequences && (!command.assumptions.empty() || command.depth))
    reject("--assume and --depth are for --sequences");
  if (command.depth) request.depth = static_cast<std::uint32_t>(command.depth->whole(0, deepest));
  if (command.driver) request.driver = read_suite(*command.driver);
  if (command.driver && request.driver.cases.empty()) reject("the driving suite has no tests");
  request.seed = read_seed(command.subject.seed).value_or(0);
  Blueprint blueprint = of_one_job(command.subject.model, {}, [request](std::uint64_t) {
    return std::make_unique<jobs::TestgenJob>(request);
  });
  blueprint.seed = request.seed;
  if (command.driver) blueprint.inputs.push_back(*command.driver);
  return blueprint;
}

Exit generate_tests(const TestgenCommand& command, const std::string& command_line, proto::Transport& crew) {
  SittingOptions options = command.sitting;
  OutputOptions output = command.output;
  if (options.json && options.exports.prints_csv)
    reject("--json and --csv cannot both be printed", "give --csv a file");
  if (names_suite(output)) {
    export_suite_to(*output.file, options.exports);
    output.file.reset();
  }
  return Sitting(options).start(blueprint_of(command), output, cluster::launched_rank().has_value(),
                                command_line, crew);
}

}  // namespace assay::cli
