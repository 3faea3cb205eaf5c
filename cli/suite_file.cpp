#include "cli/suite_file.h"

#include <fmt/format.h>

#include "cli/campaign_loader.h"
#include "cli/terminal.h"
#include "kernel/support/spelling.h"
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

void check_suite_format(double format, const Span& where) {
  if (format > suite_format)
    reject(where, fmt::format("this suite has format {}, which this version of assay does not know", format),
           "use a newer one");
}

void check_suite_field(const std::string& field, const StringList& known, const Span& where) {
  if (field.empty() || std::ranges::count(known, field) > 0) return;
  const std::string message = fmt::format("a suite has no field '{}'", printable(field));
  if (const std::string near = did_you_mean(field, known); !near.empty()) reject(where, message, near);
  print_to_stderr(render({.span = where, .message = message + ", so it is ignored", .severity = "warning"}));
}

testgen::TestSuite read_suite(const std::string& file) {
  const std::string name = lower_case(file);
  if (name.ends_with(".csv")) return suite_from_csv(whole_span(read_source(file)));
  if (!name.ends_with(".h5")) return suite_from_json(whole_span(read_source(file)));
  const Campaign campaign = load_campaign(file);
  const auto* job = report::job_as<testgen::TestgenJob>(campaign.jobs.front());
  if (job == nullptr) reject(fmt::format("'{}' holds no tests", file), "`assay testgen` makes them");
  if (!job->is_finished(0)) warn(fmt::format("'{}' is unfinished, so it has only some of its tests", file));
  return job->suite();
}

}  // namespace assay::cli
