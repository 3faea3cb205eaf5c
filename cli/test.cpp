#include <fmt/format.h>

#include <algorithm>

#include "campaign/input_loader.h"
#include "campaign/suite_loader.h"
#include "cli/commands.h"
#include "kernel/frontends/input_files.h"
#include "kernel/frontends/languages/languages.h"
#include "kernel/requirements/testgen/protocol.h"
#include "kernel/requirements/testgen/scenario_player.h"
#include "kernel/support/child_process.h"
#include "kernel/support/text.h"
#include "report/files/output_file.h"
#include "report/requirements/test_report.h"
#include "report/text/number_format.h"

namespace assay::cli {
namespace {

using testgen::TestVerdict;

constexpr int max_hangs = 5;  // Counts consecutive hangs.

/// One process runs all tests in turn. After a failed test, the next one gets a new process.
class ImplementationUnderTest {
 public:
  ImplementationUnderTest(std::string command, Seconds timeout)
      : command_(std::move(command)), timeout_(timeout) {}

  std::string request_line(const std::string& line) {
    if (hangs_ >= max_hangs)
      throw testgen::NoReplyError(
          fmt::format("the implementation was not asked, since it had hung {} times in a row", hangs_));
    if (!child_) child_.emplace(command_);
    const std::variant<std::string, ChildProcess::NoReply> reply =
        child_->request_line(line + '\n', timeout_);
    if (const auto* text = std::get_if<std::string>(&reply)) {
      hangs_ = line.starts_with("reset") ? hangs_ : 0;
      return *text;
    }
    const ChildProcess::NoReply no_reply = std::get<ChildProcess::NoReply>(reply);
    if (no_reply == ChildProcess::NoReply::Exited)
      throw testgen::NoReplyError(
          fmt::format("the implementation has ended with {}", child_->finish().value_or("no answer")));
    ++hangs_;
    throw testgen::NoReplyError(
        no_reply == ChildProcess::NoReply::Timeout
            ? fmt::format("the implementation has not answered in {}; does it flush its output?",
                          format_duration(timeout_))
            : "the implementation's line has no end");
  }

  void stop_process() { child_.reset(); }

 private:
  std::string command_;
  Seconds timeout_;
  std::optional<ChildProcess> child_;
  int hangs_ = 0;
};

/// A CSV file after Word documents is their dictionary, unless no other argument can be the suite.
std::pair<InputOptions, StringList> model_and_suites(const TestCommand& command) {
  InputOptions input_options{.model = command.files.front(), .constants = command.constants};
  StringList suites;
  for (const std::string& file : std::span(command.files).subspan(1)) {
    const bool must_be_suite = &file == &command.files.back() && suites.empty() &&
                               command.scenarios.empty() && !lower_case(file).ends_with(".docx");
    if (languages::is_word_file(input_options.model) && languages::is_word_file(file) && !must_be_suite) {
      input_options.word_files.push_back(file);
    } else if (languages::is_properties_file(file)) {
      input_options.property_file = file;
    } else {
      suites.push_back(file);
    }
  }
  if (suites.empty() && command.scenarios.empty())
    reject("there is nothing to test", "after the model, name a suite or a --scenario");
  return {input_options, suites};
}

testgen::TestSuite read_suites(const StringList& files) {
  testgen::TestSuite all;
  for (const std::string& file : files) {
    testgen::TestSuite suite = campaign::load_suite(file, terminal_messages());
    if (suite.cases.empty()) reject(fmt::format("'{}' has no tests", file));
    if (&file != files.data() && suite.component != all.component)
      reject(fmt::format("'{}' and '{}' are not of the same component", files.front(), file));
    all.component = suite.component;
    std::ranges::move(suite.cases, std::back_inserter(all.cases));
  }
  return all;
}

}  // namespace

ExitStatus run_test_command(const TestCommand& command) {
  const auto [input_options, suite_files] = model_and_suites(command);
  const frontends::Input input = campaign::load_input(input_options, terminal_messages());
  const testgen::TestSuite suite = read_suites(suite_files);
  if (!suite.component.empty() && !command.scenarios.empty())
    reject("a scenario is played to the whole model, but this suite is of one component");
  report::OutputFile junit{command.junit.value_or(""), report::outputs::junit, command.force,
                           file_names_of(input)};
  junit.protected_files.insert(junit.protected_files.end(), suite_files.begin(), suite_files.end());
  if (command.junit) junit.require_writable();
  std::vector<Span> scenarios(command.scenarios.size());
  std::ranges::transform(command.scenarios, scenarios.begin(),
                         [](const std::string& name) { return whole_span({"--scenario", name}); });
  const frontends::InstrumentedModel instrumented =
      languages::instrument_script(input, suite.component, scenarios);
  if (instrumented.scenarios.size() < scenarios.size()) reject("--scenario takes the name of a scenario");

  const testgen::TestBinding binding(instrumented);
  double tolerance = 1e-9;
  if (command.tolerance) tolerance = command.tolerance->text == "0" ? 0 : command.tolerance->as_real(0, 1);
  const std::size_t instance = testgen::find_instance(instrumented, command.component.value_or(""));
  ImplementationUnderTest implementation(command.against.value_or(""),
                                         command.timeout ? command.timeout->as_duration() : Seconds{5});
  report::TestReport report{input_options.model};
  const testgen::TestReplayer::StepCallback on_step =
      command.against
          ? back_to_back(
                binding, instance, tolerance,
                [&](const std::string& line) { return implementation.request_line(line); }, report.uncompared)
          : nullptr;

  testgen::TestReplayer replayer(binding, tolerance);

  const auto run = [&](const testgen::TestCase& test, const std::string& failure) {
    const Stopwatch running;
    const TestVerdict verdict = replayer.run(test, on_step);
    if (verdict.kind == TestVerdict::Kind::Failed) implementation.stop_process();
    report.entries.push_back({test.name,
                              failure.empty() ? verdict : TestVerdict{TestVerdict::Kind::Failed, failure},
                              running.elapsed()});
  };
  for (const testgen::TestCase& test : suite.cases) run(test, "");
  for (const frontends::InstrumentedModel::Scenario& scenario : instrumented.scenarios) {
    const auto [test, failure] = play_scenario(binding, scenario, command.seed.value_or(0));
    run(test, failure);
  }
  report.coverage = replayer.coverage().metrics();

  print(command.json ? as_json(report) : describe(report));
  if (command.junit) junit.write(as_junit(report), warn);
  const bool is_all_skipped = report.count(TestVerdict::Kind::Skipped) == report.entries.size();
  if (is_all_skipped) warn("every test was skipped, so nothing is shown");
  return report.count(TestVerdict::Kind::Failed) > 0 || is_all_skipped ? ExitStatus::Violated
                                                                       : ExitStatus::Done;
}

}  // namespace assay::cli
