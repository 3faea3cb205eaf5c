#include "campaign/suite_loader.h"

#include <fmt/format.h>

#include "campaign/campaign_loader.h"
#include "kernel/requirements/testgen/suite_file.h"
#include "kernel/support/text.h"

namespace assay::campaign {

testgen::TestSuite load_suite(const std::string& file, MessageSink& messages) {
  const std::string name = lower_case(file);
  const auto warn = [&](const Diagnostic& warning) { messages.report(warning); };
  if (name.ends_with(".csv")) return testgen::suite_from_csv(whole_span(read_source(file)), warn);
  if (!name.ends_with(".h5")) return testgen::suite_from_json(whole_span(read_source(file)), warn);
  const Campaign campaign = load_campaign(file, messages);
  const Job& job = *campaign.jobs.front().job;
  std::optional<testgen::TestSuite> suite = testgen::suite_of(job);
  if (!suite) reject(fmt::format("'{}' holds no tests", file), "`assay testgen` makes them");
  if (job.summary().completion != Completion::Complete) warn(testgen::unfinished_suite_warning(file));
  return std::move(*suite);
}

}  // namespace assay::campaign
