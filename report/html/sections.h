#pragma once

#include "report/html/html.h"
#include "report/text/job_kinds.h"

/// What a page says of one job.
namespace assay::report {

/// For a job that looks only at some of the runs.
inline Html list_assumptions(const std::vector<std::string>& assumptions) {
  Html items;
  for (const std::string& assumption : assumptions) items += html("<br><code>{}</code>", assumption);
  return items.empty() ? items
                       : html(
                             "<p class=notice>All of this is only about the runs that keep to these "
                             "assumptions:{}</p>\n",
                             items);
}

/// `simulate` is the command that replays its runs.
Html job_section(const smc::CheckJob& job, const std::string& simulate);
Html job_section(const verify::VerifyJob& job);
Html job_section(const verify::ArgueJob& job);
Html job_section(const tesl::TeslJob& job);
Html job_section(const testgen::TestgenJob& job);

}  // namespace assay::report
