#include "cli/suite_file.h"

#include <fmt/format.h>

#include "cli/campaign_loader.h"
#include "cli/terminal.h"
#include "kernel/requirements/testgen/suite_file.h"
#include "kernel/support/text.h"

namespace assay::cli {

bool is_suite_file(const OutputOptions& output) {
  const std::string name = lower_case(output.file.value_or(""));
  return name.ends_with(".json") || name.ends_with(".csv");
}

void export_suite_to(const std::string& file, ExportOptions& exports) {
  if (!is_suite_file({file}))
    reject(fmt::format("a suite is a .json or a .csv file, and '{}' is neither", file));
  std::optional<std::string>& name = lower_case(file).ends_with(".csv") ? exports.csv : exports.suite;
  if (name && name != file) reject("--out and --csv both name a CSV file", "give one of them");
  name = file;
}

testgen::TestSuite read_suite(const std::string& file) {
  const std::string name = lower_case(file);
  const auto print_warning = [](const Diagnostic& warning) { print_to_stderr(render(warning)); };
  if (name.ends_with(".csv")) return testgen::suite_from_csv(whole_span(read_source(file)), print_warning);
  if (!name.ends_with(".h5")) return testgen::suite_from_json(whole_span(read_source(file)), print_warning);
  const Campaign campaign = load_campaign(file);
  const Job& job = *campaign.jobs.front().job;
  std::optional<testgen::TestSuite> suite = testgen::suite_of(job);
  if (!suite) reject(fmt::format("'{}' holds no tests", file), "`assay testgen` makes them");
  if (job.summary().completion != Completion::Complete)
    print_warning(testgen::unfinished_suite_warning(file));
  return std::move(*suite);
}

}  // namespace assay::cli
