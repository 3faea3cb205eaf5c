#include <fmt/format.h>

#include <algorithm>

#include "cli/check_options.h"
#include "cli/child.h"
#include "cli/commands.h"
#include "cli/output_file.h"
#include "cli/suite_file.h"
#include "cli/test_report.h"
#include "cli/words/figures.h"
#include "kernel/base/text.h"
#include "kernel/languages/languages.h"
#include "kernel/testgen/harness.h"
#include "kernel/testgen/protocol.h"

namespace assay::cli {
namespace {

using testgen::Verdict;

constexpr int most_hangs = 5;  // In a row.

/// One process serves test after test. If one fails, the next gets a new process.
class Implementation {
 public:
  Implementation(std::string command, Seconds patience) : command_(std::move(command)), patience_(patience) {}

  std::string ask(const std::string& line) {
    if (hangs_ >= most_hangs)
      throw testgen::Unanswered(
          fmt::format("the implementation was not asked, since it had hung {} times in a row", hangs_));
    if (!child_) child_.emplace(command_);
    const std::variant<std::string, Child::Silence> reply = child_->ask(line + '\n', patience_);
    if (const auto* text = std::get_if<std::string>(&reply)) {
      hangs_ = line.starts_with("reset") ? hangs_ : 0;
      return *text;
    }
    const Child::Silence silence = std::get<Child::Silence>(reply);
    if (silence == Child::Silence::Ended)
      throw testgen::Unanswered(
          fmt::format("the implementation has ended with {}", child_->finish().value_or("no answer")));
    ++hangs_;
    throw testgen::Unanswered(
        silence == Child::Silence::Late
            ? fmt::format("the implementation has not answered in {}; does it flush its output?",
                          spell(patience_))
            : "the implementation's line has no end");
  }

  void drop() { child_.reset(); }

 private:
  std::string command_;
  Seconds patience_;
  std::optional<Child> child_;
  int hangs_ = 0;
};

/// A CSV file after Word documents is their dictionary, unless it is the only thing that can be the suite.
std::pair<SubjectOptions, Words> model_and_suites(const TestCommand& command) {
  SubjectOptions subject{.model = command.files.front(), .constants = command.constants};
  Words suites;
  for (const std::string& file : std::span(command.files).subspan(1)) {
    const bool is_last_hope = &file == &command.files.back() && suites.empty() && command.scenarios.empty() &&
                              !lower_case(file).ends_with(".docx");
    if (languages::is_word_part(subject.model) && languages::is_word_part(file) && !is_last_hope) {
      subject.parts.push_back(file);
    } else if (languages::is_properties_file(file)) {
      subject.property_file = file;
    } else {
      suites.push_back(file);
    }
  }
  if (suites.empty() && command.scenarios.empty())
    reject("there is nothing to test", "after the model, name a suite or a --scenario");
  return {subject, suites};
}

testgen::Suite read_suites(const Words& files) {
  testgen::Suite all;
  for (const std::string& file : files) {
    testgen::Suite suite = read_suite(file);
    if (suite.cases.empty()) reject(fmt::format("'{}' has no tests", file));
    if (&file != files.data() && suite.component != all.component)
      reject(fmt::format("'{}' and '{}' are not of the same component", files.front(), file));
    all.component = suite.component;
    std::ranges::move(suite.cases, std::back_inserter(all.cases));
  }
  return all;
}

}  // namespace

Exit run_tests(const TestCommand& command) {
  const auto [subject, suite_files] = model_and_suites(command);
  const front::Input input = read_input(subject);
  const testgen::Suite suite = read_suites(suite_files);
  if (!suite.component.empty() && !command.scenarios.empty())
    reject("a scenario is played to the whole model, but this suite is of one component");
  OutputFile junit{command.junit.value_or(""), outputs::junit, command.force, files_of(input)};
  junit.needed.insert(junit.needed.end(), suite_files.begin(), suite_files.end());
  if (command.junit) junit.require_writable();
  std::vector<Span> scenarios(command.scenarios.size());
  std::ranges::transform(command.scenarios, scenarios.begin(),
                         [](const std::string& name) { return whole({"--scenario", name}); });
  const front::Anatomy anatomy = languages::dissect_script(input, suite.component, scenarios);
  if (anatomy.scenarios.size() < scenarios.size()) reject("--scenario takes the name of a scenario");

  const testgen::Rig rig(anatomy);
  double tolerance = 1e-9;
  if (command.tolerance) tolerance = command.tolerance->text == "0" ? 0 : command.tolerance->real(0, 1);
  const std::size_t instance = testgen::find_instance(anatomy, command.component.value_or(""));
  Implementation implementation(command.against.value_or(""),
                                command.timeout ? command.timeout->duration() : Seconds{5});
  TestReport report{subject.model};
  const testgen::Replay::Follower follower =
      command.against ? back_to_back(
                            rig, instance, tolerance,
                            [&](const std::string& line) { return implementation.ask(line); }, report.untold)
                      : nullptr;

  testgen::Replay replay(rig, tolerance);

  const auto run = [&](const testgen::Case& test, const std::string& trouble) {
    const Stopwatch running;
    const Verdict verdict = replay.run(test, follower);
    if (verdict.kind == Verdict::Kind::Failed) implementation.drop();
    report.entries.push_back(
        {test.name, trouble.empty() ? verdict : Verdict{Verdict::Kind::Failed, trouble}, running.elapsed()});
  };
  for (const testgen::Case& test : suite.cases) run(test, "");
  for (const front::Anatomy::Scenario& scenario : anatomy.scenarios) {
    const auto [test, trouble] = play(rig, scenario, read_seed(command.seed).value_or(0));
    run(test, trouble);
  }
  report.coverage = replay.coverage().measures();

  print(command.json ? text_of(json_of(report), 2) + '\n' : describe(report));
  if (command.junit) junit.write(as_junit(report));
  const bool is_all_skipped = report.count(Verdict::Kind::Skipped) == report.entries.size();
  if (is_all_skipped) warn("every test was skipped, so nothing is shown");
  return report.count(Verdict::Kind::Failed) > 0 || is_all_skipped ? Exit::Violated : Exit::Done;
}

}  // namespace assay::cli
