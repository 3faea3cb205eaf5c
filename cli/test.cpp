// `assay test` runs test suites and scenarios, and reports their verdicts.

#include "cli/commands.h"
#include "kernel/frontends/languages/languages.h"
#include "kernel/support/text.h"
#include "report/files/output_file.h"
#include "report/requirements/test_report.h"

namespace assay::cli {
namespace {

/// A CSV file after Word documents is their dictionary, unless no other argument can be the suite.
campaign::TestOptions with_sorted_files(const TestCommand& command) {
  campaign::TestOptions options = command.test;
  options.input.model = command.files.front();
  for (const std::string& file : std::span(command.files).subspan(1)) {
    const bool must_be_suite = &file == &command.files.back() && options.suites.empty() &&
                               options.scenarios.empty() && !lower_case(file).ends_with(".docx");
    if (languages::is_word_file(options.input.model) && languages::is_word_file(file) && !must_be_suite) {
      options.input.word_files.push_back(file);
    } else if (languages::is_properties_file(file)) {
      options.input.property_file = file;
    } else {
      options.suites.push_back(file);
    }
  }
  return options;
}

}  // namespace

ExitStatus run_test_command(const TestCommand& command) {
  const campaign::TestRunner runner(with_sorted_files(command), terminal_messages());
  const report::OutputFile junit{command.junit.value_or(""), report::outputs::junit, command.force,
                                 runner.source_files()};
  if (command.junit) junit.require_writable();
  const testgen::TestReport results = runner.run();
  print(command.json ? report::as_json(results) : report::describe(results));
  if (command.junit) junit.write(report::as_junit(results), warn);
  if (results.is_all_skipped()) warn("every test was skipped, so nothing is shown");
  return results.has_passed() ? ExitStatus::Done : ExitStatus::Violated;
}

}  // namespace assay::cli
