// The commands that start a campaign: check, verify, argue, tesl, testgen and run.

#include "cli/campaign_commands.h"

#include "campaign/campaign_file_spec.h"
#include "cli/commands.h"
#include "cli/session_runner.h"
#include "cli/suite_options.h"
#include "cli/tesl.h"
#include "cluster/launcher.h"
#include "cluster/signals.h"
#include "report/campaign_report.h"

namespace assay::cli {
namespace {

using campaign::CampaignSpec;

/// Under mpirun or srun, a campaign gets a result file at once, because it may be killed without warning.
template <class Command>
ExitStatus start_campaign(const Command& command, const std::string& command_line,
                          proto::Transport& workers) {
  using enum campaign::Session::Storing;
  const campaign::RunOptions run_options = make_run_options(command.session);
  campaign::Session session(spec_of(command), command.output, command_line, terminal_messages(),
                            cluster::launched_rank() ? AtOnce : WhenWorthwhile);
  return run_session(session, command.session, run_options, workers);
}

ExitStatus print_forecasts(const RunCommand& command) {
  const campaign::Campaign planned = spec_of(command).build(campaign::fresh_seed());
  std::vector<coordinator::CostForecast> forecasts;
  for (const coordinator::NamedJob& named : planned.jobs) {
    if (cluster::caught_signal()) return ExitStatus::Interrupted;
    forecasts.push_back(coordinator::forecast_cost(*named.job));
  }
  print(command.session.json ? report::format_forecasts_json(planned, forecasts)
                             : report::format_forecasts(planned, forecasts));
  flush_output();
  print_to_stderr(report::format_diagnostics(planned, std::nullopt));
  return campaign::has_errors(planned) ? ExitStatus::BadInput : ExitStatus::Done;
}

}  // namespace

CampaignSpec spec_of(const CheckCommand& command) {
  return make_spec(command.check, command.session.time_limit.has_value(), terminal_messages());
}
CampaignSpec spec_of(const VerifyCommand& command) { return make_spec(command.verify, terminal_messages()); }
CampaignSpec spec_of(const ArgueCommand& command) { return make_spec(command.argue, terminal_messages()); }
CampaignSpec spec_of(const TeslCommand& command) { return make_spec(command.tesl); }
CampaignSpec spec_of(const TestgenCommand& command) {
  return make_spec(command.testgen, terminal_messages());
}
CampaignSpec spec_of(const RunCommand& command) {
  return load_campaign_file(command.file, command.seed, command.session.time_limit.has_value(),
                            terminal_messages());
}

ExitStatus run_check_command(const CheckCommand& command, const std::string& command_line,
                             proto::Transport& workers) {
  return start_campaign(command, command_line, workers);
}

ExitStatus run_verify_command(const VerifyCommand& command, const std::string& command_line,
                              proto::Transport& workers) {
  return start_campaign(command, command_line, workers);
}

ExitStatus run_argue_command(const ArgueCommand& command, const std::string& command_line,
                             proto::Transport& workers) {
  return start_campaign(command, command_line, workers);
}

ExitStatus run_tesl_command(const TeslCommand& command, const std::string& command_line,
                            proto::Transport& workers) {
  const bool needs_job = command.tesl.file || command.session.json || command.output.file ||
                         command.tesl.steps || !command.tesl.counted.empty() || cluster::launched_rank();
  if (needs_job && !command.trace) return start_campaign(command, command_line, workers);
  const campaign::InterruptionSource interruptions = make_run_options(command.session).interruptions;
  cluster::interrupt_reads_on_signal();
  const auto is_interrupted = [&] { return interruptions.poll().has_value(); };
  return command.trace ? run_tesl_monitor(command, is_interrupted) : run_tesl_repl(command, is_interrupted);
}

ExitStatus run_testgen_command(TestgenCommand command, const std::string& command_line,
                               proto::Transport& workers) {
  if (command.session.json && command.session.exports.prints_csv)
    reject("--json and --csv cannot both be printed", "give --csv a file");
  if (is_suite_file(command.output)) {
    export_suite_to(*command.output.file, command.session.exports);
    command.output.file.reset();
  }
  return start_campaign(command, command_line, workers);
}

ExitStatus run_campaign_file_command(const RunCommand& command, const std::string& command_line,
                                     proto::Transport& workers) {
  return command.dry_run ? print_forecasts(command) : start_campaign(command, command_line, workers);
}

}  // namespace assay::cli
