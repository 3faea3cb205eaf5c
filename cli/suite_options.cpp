#include "cli/suite_options.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernel/requirements/testgen/suite_file.h"
#include "kernel/support/shell.h"
#include "kernel/support/text.h"

namespace assay::cli {
namespace {

/// Returns the suite files that the campaign's original command named.
ExportOptions original_exports(const coordinator::Campaign& campaign, const std::string& result_file) try {
  const StringList words = shell_split(campaign.command);
  const CliCommand command = parse_arguments({words.begin() + 1, words.end()});
  const auto* testgen = std::get_if<TestgenCommand>(&command);
  if (testgen == nullptr) return {};
  ExportOptions exports{.csv = testgen->session.exports.csv};
  if (is_suite_file(testgen->output)) export_suite_to(*testgen->output.file, exports);
  // A result file with a default name is in the folder where that command ran.
  const bool has_default_name = !testgen->output.file || is_suite_file(testgen->output);
  const bool was_finished = campaign.state == coordinator::CampaignState::Complete &&
                            campaign.jobs.front().job->summary().completion == Completion::Complete;
  for (std::optional<std::string>* name : {&exports.csv, &exports.suite}) {
    if (*name && has_default_name) *name = std::filesystem::path(result_file).parent_path() / **name;
    // The user may have edited the suite of a finished campaign, so it is not written again.
    if (*name && was_finished && std::filesystem::exists(**name)) name->reset();
  }
  return exports;
} catch (const InputError&) {
  return {};  // The command is from another release, and no longer parses.
}

}  // namespace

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

SessionOptions with_suite_exports(const ResumeCommand& command, const coordinator::Campaign& campaign) {
  SessionOptions options = command.session;
  ExportOptions& exports = options.exports;
  const auto makes_suite = [](const coordinator::NamedJob& named) {
    return testgen::suite_of(*named.job).has_value();
  };
  if (std::ranges::none_of(campaign.jobs, makes_suite)) {
    if (command.suite)
      reject("--out is for the suite of testgen", "a campaign goes on in its own result file");
  } else if (command.suite) {
    export_suite_to(*command.suite, exports);
  } else if (!exports.csv) {
    const ExportOptions first = original_exports(campaign, command.file);
    exports.csv = first.csv;
    exports.suite = first.suite;
  }
  return options;
}

}  // namespace assay::cli
