// `assay resume` continues the campaign in a result file.

#include "cli/commands.h"
#include "cli/session_runner.h"
#include "cli/suite_options.h"

namespace assay::cli {

ExitStatus run_resume_command(const ResumeCommand& command, proto::Transport& workers) {
  const campaign::RunOptions run_options = make_run_options(command.session);
  campaign::Session session(command.file, command.extension, terminal_messages());
  return run_session(session, with_suite_exports(command, session.campaign()), run_options, workers);
}

}  // namespace assay::cli
