#pragma once

#include "cli/options.h"
#include "cli/terminal.h"
#include "proto/transport.h"

/// The entry point of each command. Each returns the exit status, or throws InputError or MachineError.
namespace assay::cli {

ExitStatus run_check_command(const CheckCommand& command, const std::string& command_line,
                             proto::Transport& workers);
ExitStatus run_verify_command(const VerifyCommand& command, const std::string& command_line,
                              proto::Transport& workers);
ExitStatus run_argue_command(const ArgueCommand& command, const std::string& command_line,
                             proto::Transport& workers);
ExitStatus run_tesl_command(const TeslCommand& command, const std::string& command_line,
                            proto::Transport& workers);
ExitStatus run_campaign_file_command(const RunCommand& command, const std::string& command_line,
                                     proto::Transport& workers);
ExitStatus run_resume_command(const ResumeCommand& command, proto::Transport& workers);
ExitStatus run_status_command(const StatusCommand& command);
ExitStatus run_report_command(const ReportCommand& command);
ExitStatus run_simulate_command(const SimulateCommand& command);
ExitStatus run_explain_command(const ExplainCommand& command);
ExitStatus run_import_command(const ImportCommand& command);
ExitStatus run_lint_command(const LintCommand& command);
ExitStatus run_diagram_command(const DiagramCommand& command);
ExitStatus run_testgen_command(TestgenCommand command, const std::string& command_line,
                               proto::Transport& workers);
ExitStatus run_test_command(const TestCommand& command);
ExitStatus run_codegen_command(const CodegenCommand& command);
ExitStatus run_submit_command(const SubmitCommand& command);

}  // namespace assay::cli
