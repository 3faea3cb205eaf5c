#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <optional>

#include "cli/commands.h"
#include "cli/sitting.h"
#include "cluster/crew.h"
#include "cluster/launcher.h"
#include "cluster/signals.h"
#include "kernel/base/diagnostic.h"
#include "kernel/base/errors.h"
#include "kernel/base/match.h"
#include "kernel/base/shell.h"

namespace assay::cli {
namespace {

bool needs_workers(const Words& arguments) {
  const Words campaigns{"check", "verify", "argue", "tesl", "testgen", "run", "resume"};
  return !arguments.empty() && std::ranges::count(campaigns, arguments[0]) > 0;
}

Exit complain(const std::exception& error) {
  if (dynamic_cast<const InputError*>(&error) != nullptr) {
    tell(error.what());
    return Exit::BadInput;
  }
  if (dynamic_cast<const std::bad_alloc*>(&error) != nullptr) {
    note("error: out of memory");
  } else if (dynamic_cast<const std::runtime_error*>(&error) != nullptr) {
    note(fmt::format("error: {}", error.what()));
  } else {
    note(fmt::format("internal error, which is a bug in assay: {}", error.what()));
  }
  return Exit::MachineFailed;
}

/// A campaign stops by itself if it can, and has its results to store. The others have nothing to lose, and
/// catch no signal.
void start_watchdog(const Command& any) {
  constexpr Seconds grace_of_campaigns{1.5};
  const auto duration_of = [](const Option& limit) {
    return limit ? std::optional(limit->duration()) : std::nullopt;
  };
  match(any, [&](const auto& command) {
    if constexpr (requires { command.sitting; }) {
      watchdog::set_farewell(farewell_of_campaign(command.sitting, std::nullopt));
      watchdog::start(duration_of(command.sitting.time_limit), grace_of_campaigns);
    } else if constexpr (requires { command.time_limit; }) {
      if (command.time_limit) watchdog::start(duration_of(command.time_limit), Seconds{0});
    }
  });
}

Exit obey(const Words& arguments, std::optional<cluster::Crew>& crew) try {
  if (needs_workers(arguments)) {
    cluster::refuse_plain_srun();
    crew.emplace();
  }
  const std::string line = "assay " + shell_command(arguments);
  const Command parsed = parse_arguments(arguments);
  start_watchdog(parsed);
  const Exit exit = match(
      parsed, [&](const CheckCommand& command) { return check(command, line, crew.value()); },
      [&](const VerifyCommand& command) { return verify_model(command, line, crew.value()); },
      [&](const ArgueCommand& command) { return argue(command, line, crew.value()); },
      [&](const TeslCommand& command) { return solve(command, line, crew.value()); },
      [&](const RunCommand& command) { return run(command, line, crew.value()); },
      [&](const ResumeCommand& command) { return resume(command, crew.value()); },
      [](const StatusCommand& command) { return status(command); },
      [](const ReportCommand& command) { return write_report(command); },
      [](const SimulateCommand& command) { return simulate(command); },
      [](const ExplainCommand& command) { return explain(command); },
      [](const ImportCommand& command) { return import_documents(command); },
      [](const LintCommand& command) { return lint(command); },
      [](const DiagramCommand& command) { return draw_diagram(command); },
      [&](const TestgenCommand& command) { return generate_tests(command, line, crew.value()); },
      [](const TestCommand& command) { return run_tests(command); },
      [](const CodegenCommand& command) { return generate_code(command); },
      [](const SubmitCommand& command) { return submit(command); },
      [](const PrintCommand& command) {
        print(command.text);
        return Exit::Done;
      });
  flush_output();
  return exit;
} catch (const std::exception& error) {
  return complain(error);
}

int start(const Words& arguments) {
  if (needs_workers(arguments)) cluster::catch_signals();
  if (cluster::launched_rank() > 0U) {
    if (needs_workers(arguments)) cluster::serve_as_worker(complain, static_cast<int>(Exit::MachineFailed));
    return 0;
  }
  std::optional<cluster::Crew> crew;
  const auto exit = static_cast<int>(obey(arguments, crew));
  watchdog::set_triggers(watchdog::Triggers::None);
  if (!crew) return exit;
  // All is stored and printed by now, so nothing that hangs from here on can lose it.
  const std::vector<proto::Peer> missing = crew->dismiss();
  if (!missing.empty())
    warn(fmt::format("no answer from rank {}, so the job is ended by force", fmt::join(missing, ", ")));
  crew->disband(exit);
}

}  // namespace
}  // namespace assay::cli

int main(int argc, char** argv) try {
  return assay::cli::start({argv + 1, argv + argc});
} catch (const std::exception& error) {
  return static_cast<int>(assay::cli::complain(error));
}
