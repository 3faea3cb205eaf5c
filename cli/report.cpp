#include <algorithm>
#include <array>

#include "cli/answer_json.h"
#include "cli/commands.h"
#include "cli/destination.h"
#include "cli/opening.h"
#include "cli/report/campaign_page.h"
#include "cli/report/result_rows.h"
#include "cli/words/job_kinds.h"

namespace assay::cli {

Exit write_report(const ReportCommand& command) {
  const bool wants_page = command.html || !(command.csv || command.json);
  const Destination page(command.html, command.file, ".html", outputs::report_page, command.force);
  const Destination table(command.csv == "" ? "-" : command.csv, command.file, ".csv", outputs::report_rows,
                          command.force);
  if (std::ranges::count(std::array{page.is_standard_output(), table.is_standard_output(), command.json},
                         true) > 1)
    reject("only one form of the report can be printed", "give --html and --csv a file each");

  const auto [campaign, standing] = look_at(command.file);
  Words needed{command.file};
  if (campaign.file) needed.push_back(campaign.file->name);
  for (const coordinator::NamedJob& named : campaign.jobs)
    std::ranges::copy(files_of(named), std::back_inserter(needed));
  if (wants_page) {
    page.require_writable(needed);
    needed.push_back(page.file());
  }
  if (command.csv) table.require_writable(needed);

  if (wants_page) page.write(report::campaign_page(campaign, standing, command.file));
  if (command.csv) table.write(report::results_as_csv(campaign));
  if (command.json) print_json(campaign, command.file);
  return Exit::Done;
}

}  // namespace assay::cli
