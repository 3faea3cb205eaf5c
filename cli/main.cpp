// The start of every process. Under MPI, each rank but 0 becomes a worker, and never parses the command. Rank
// 0, or the only process, parses the command line, runs the command, and turns any error into a message and
// an exit status.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdlib>
#include <optional>

#include "cli/commands.h"
#include "cli/session_runner.h"
#include "cluster/launcher.h"
#include "cluster/signals.h"
#include "cluster/worker_pool.h"
#include "kernel/support/diagnostic.h"
#include "kernel/support/errors.h"
#include "kernel/support/match.h"
#include "kernel/support/option.h"
#include "kernel/support/shell.h"

namespace assay::cli {
namespace {

bool needs_workers(const StringList& arguments) {
  const StringList campaigns{"check", "verify", "argue", "tesl", "testgen", "run", "resume"};
  return !arguments.empty() && std::ranges::count(campaigns, arguments[0]) > 0;
}

ExitStatus report_error(const std::exception& error) {
  if (dynamic_cast<const InputError*>(&error) != nullptr) {
    print_to_stderr(error.what());
    return ExitStatus::BadInput;
  }
  if (dynamic_cast<const std::bad_alloc*>(&error) != nullptr) {
    note("error: out of memory");
  } else if (dynamic_cast<const std::runtime_error*>(&error) != nullptr) {
    note(fmt::format("error: {}", error.what()));
  } else {
    note(fmt::format("internal error, which is a bug in assay: {}", error.what()));
  }
  return ExitStatus::MachineFailed;
}

/// A campaign gets a grace period, in which it can stop by itself and store its results. Other commands have
/// nothing to store and catch no signal, so they are ended at once.
void start_watchdog(const CliCommand& any) {
  constexpr Seconds campaign_grace_period{1.5};
  const auto duration_of = [](const OptionalValue& limit) {
    return limit ? std::optional(limit->as_duration()) : std::nullopt;
  };
  match(any, [&](const auto& command) {
    if constexpr (requires { command.session; }) {
      watchdog::set_exit_message(campaign_exit_message(command.session, std::nullopt));
      watchdog::start(duration_of(command.session.time_limit), campaign_grace_period);
    } else if constexpr (requires { command.time_limit; }) {
      if (command.time_limit) watchdog::start(duration_of(command.time_limit), Seconds{0});
    }
  });
}

ExitStatus dispatch(const StringList& arguments, const std::string& line,
                    std::optional<cluster::WorkerPool>& workers) try {
  if (workers) cluster::reject_srun_without_mpi();
  const CliCommand parsed = parse_arguments(arguments);
  start_watchdog(parsed);
  const ExitStatus exit = match(
      parsed, [&](const CheckCommand& command) { return run_check_command(command, line, workers.value()); },
      [&](const VerifyCommand& command) { return run_verify_command(command, line, workers.value()); },
      [&](const ArgueCommand& command) { return run_argue_command(command, line, workers.value()); },
      [&](const TeslCommand& command) { return run_tesl_command(command, line, workers.value()); },
      [&](const RunCommand& command) { return run_campaign_file_command(command, line, workers.value()); },
      [&](const ResumeCommand& command) { return run_resume_command(command, workers.value()); },
      [](const StatusCommand& command) { return run_status_command(command); },
      [](const ReportCommand& command) { return run_report_command(command); },
      [](const SimulateCommand& command) { return run_simulate_command(command); },
      [](const ExplainCommand& command) { return run_explain_command(command); },
      [](const ImportCommand& command) { return run_import_command(command); },
      [](const LintCommand& command) { return run_lint_command(command); },
      [](const DiagramCommand& command) { return run_diagram_command(command); },
      [&](const TestgenCommand& command) { return run_testgen_command(command, line, workers.value()); },
      [](const TestCommand& command) { return run_test_command(command); },
      [](const CodegenCommand& command) { return run_codegen_command(command); },
      [](const SubmitCommand& command) { return run_submit_command(command); },
      [](const PrintCommand& command) {
        print(command.text);
        return ExitStatus::Done;
      });
  flush_output();
  return exit;
} catch (const std::exception& error) {
  return report_error(error);
}

std::string flag_for(std::string_view key) {
  std::string flag = "--" + std::string(key);
  std::ranges::replace(flag, '_', '-');
  return flag;
}

/// A library may throw in a thread of its own, as oneTBB does if it cannot start another thread.
[[noreturn]] void report_uncaught_error() try {
  if (std::current_exception()) std::rethrow_exception(std::current_exception());
  std::abort();
} catch (const std::exception& error) {
  std::_Exit(static_cast<int>(report_error(error)));
}

int run_main(const StringList& arguments) {
  std::set_terminate(report_uncaught_error);
  cluster::ignore_file_size_signal();
  set_option_style(flag_for);
  if (needs_workers(arguments)) cluster::catch_signals();
  const std::string line = "assay " + shell_join(arguments);
  const auto report = [](const std::exception& error) { return static_cast<int>(report_error(error)); };
  std::unique_ptr<cluster::MpiTransport> mpi = cluster::connect_ranks(line, report);
  if (mpi && !needs_workers(arguments)) cluster::MpiTransport::finalize();
  if (mpi && mpi->rank() > 0) {
    if (needs_workers(arguments)) cluster::serve_as_worker(*mpi, report);
    return 0;
  }
  std::optional<cluster::WorkerPool> workers;
  if (needs_workers(arguments)) workers.emplace(std::move(mpi));
  const auto exit = static_cast<int>(dispatch(arguments, line, workers));
  watchdog::set_triggers(watchdog::Triggers::None);
  if (!workers) return exit;
  // All results are stored and printed by now, so none is lost if the shutdown hangs.
  const std::vector<proto::PeerId> missing = workers->stop_workers();
  if (!missing.empty())
    warn(fmt::format("no answer from rank {}, so the job is ended by force", fmt::join(missing, ", ")));
  workers->exit_all_ranks(exit);
}

}  // namespace
}  // namespace assay::cli

int main(int argc, char** argv) try {
  return assay::cli::run_main({argv + 1, argv + argc});
} catch (const std::exception& error) {
  return static_cast<int>(assay::cli::report_error(error));
}
