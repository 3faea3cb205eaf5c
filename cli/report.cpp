// `assay report` writes the results in a result file as HTML, CSV or JSON.

#include <algorithm>
#include <array>

#include "campaign/campaign_status.h"
#include "cli/commands.h"
#include "cli/output_destination.h"
#include "report/campaign_page.h"
#include "report/campaign_report.h"
#include "report/results_csv.h"

namespace assay::cli {

ExitStatus run_report_command(const ReportCommand& command) {
  const bool wants_page = command.html || !(command.csv || command.json);
  const OutputDestination page(command.html, command.file, ".html", report::outputs::report_page,
                               command.force);
  const OutputDestination table(command.csv == "" ? "-" : command.csv, command.file, ".csv",
                                report::outputs::report_csv, command.force);
  if (std::ranges::count(std::array{page.is_standard_output(), table.is_standard_output(), command.json},
                         true) > 1)
    reject("only one form of the report can be printed", "give --html and --csv a file each");

  const auto [campaign, campaign_status] = campaign::load_with_status(command.file, terminal_messages());
  StringList protected_files = campaign::source_files_of(campaign);
  protected_files.push_back(command.file);
  if (wants_page) {
    page.require_writable(protected_files);
    protected_files.push_back(page.file());
  }
  if (command.csv) table.require_writable(protected_files);

  if (wants_page) page.write(report::campaign_page(campaign, campaign_status, command.file));
  if (command.csv) table.write(report::results_as_csv(campaign));
  if (command.json) report::write_json(campaign, command.file, std::nullopt, print);
  return ExitStatus::Done;
}

}  // namespace assay::cli
