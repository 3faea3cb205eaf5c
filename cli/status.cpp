// `assay status` shows how far the campaign in a result file has come.

#include <fmt/format.h>

#include "cli/commands.h"
#include "cli/session_runner.h"
#include "report/campaign_report.h"
#include "report/text/text_table.h"

namespace assay::cli {

ExitStatus run_status_command(const StatusCommand& command) {
  const auto [campaign, campaign_status] = campaign::load_with_status(command.file, terminal_messages());
  if (command.brief) {
    print(fmt::format("{} {} {} {} {}\n", campaign_status.state, campaign_status.progress.done,
                      static_cast<int>(exit_status_of(campaign)), campaign.revision, campaign.id));
  } else if (command.kept) {
    print(fmt::format("{}\n", campaign.total_kept_work()));
  } else if (command.json) {
    report::write_json(campaign, command.file, campaign_status, print);
  } else {
    print(fmt::format(
        "{}\n{}\n{}", report::format_table(report::status_rows(campaign, campaign_status, command.file)),
        report::format_results(campaign, true), report::format_table(report::rank_rows(campaign))));
    flush_output();
    print_to_stderr(report::format_diagnostics(campaign, command.file));
  }
  return ExitStatus::Done;
}

}  // namespace assay::cli
