#include "campaign/test_runner.h"

#include <algorithm>

#include "campaign/input_loader.h"
#include "campaign/option_validation.h"
#include "campaign/suite_loader.h"
#include "kernel/frontends/input_files.h"
#include "kernel/frontends/languages/languages.h"
#include "kernel/requirements/testgen/implementation_under_test.h"
#include "kernel/requirements/testgen/protocol.h"
#include "kernel/requirements/testgen/scenario_player.h"

namespace assay::campaign {
namespace {

using testgen::TestVerdict;

constexpr double default_test_tolerance = 1e-9;
constexpr Seconds default_timeout{5};

void validate(const TestOptions& options) {
  if (options.suites.empty() && options.scenarios.empty())
    reject("there is nothing to test",
           fmt::format("after the model, name a suite or a {}", Option::Scenario));
  if (options.tolerance != 0.0) require_within(Option::Tolerance, options.tolerance, valid::fraction);
  if (options.timeout)
    require_within(Option::Timeout, std::optional(options.timeout->count()), valid::positive);
}

testgen::TestSuite read_suites(const StringList& files, MessageSink& messages) {
  testgen::TestSuite all;
  for (const std::string& file : files) {
    testgen::TestSuite suite = load_suite(file, messages);
    if (suite.cases.empty()) reject(fmt::format("'{}' has no tests", file));
    if (&file != files.data() && suite.component != all.component)
      reject(fmt::format("'{}' and '{}' are not of the same component", files.front(), file));
    all.component = suite.component;
    std::ranges::move(suite.cases, std::back_inserter(all.cases));
  }
  return all;
}

}  // namespace

TestRunner::TestRunner(TestOptions options, MessageSink& messages) : options_(std::move(options)) {
  validate(options_);
  input_ = load_input(options_.input, messages);
  suite_ = read_suites(options_.suites, messages);
  if (!suite_.component.empty() && !options_.scenarios.empty())
    reject("a scenario is played to the whole model, but this suite is of one component");
}

StringList TestRunner::source_files() const {
  StringList files = file_names_of(input_);
  files.insert(files.end(), options_.suites.begin(), options_.suites.end());
  return files;
}

frontends::InstrumentedModel TestRunner::instrument() const {
  std::vector<Span> scenarios(options_.scenarios.size());
  std::ranges::transform(options_.scenarios, scenarios.begin(), [](const std::string& name) {
    return whole_span({name_of(Option::Scenario), name});
  });
  frontends::InstrumentedModel instrumented =
      languages::instrument_script(input_, suite_.component, scenarios);
  if (instrumented.scenarios.size() < scenarios.size())
    reject(fmt::format("{} takes the name of a scenario", Option::Scenario));
  return instrumented;
}

testgen::TestReport TestRunner::run() const {
  const frontends::InstrumentedModel instrumented = instrument();
  const testgen::TestBinding binding(instrumented);
  const double tolerance = options_.tolerance.value_or(default_test_tolerance);
  const std::size_t instance = testgen::find_instance(instrumented, options_.component.value_or(""));
  testgen::ImplementationUnderTest implementation(options_.against.value_or(""),
                                                  options_.timeout.value_or(default_timeout));
  testgen::TestReport report{options_.input.model};
  const auto exchange = [&](const std::string& line) { return implementation.request_line(line); };
  const testgen::TestReplayer::StepCallback on_step =
      options_.against ? back_to_back(binding, instance, tolerance, exchange, report.uncompared) : nullptr;

  testgen::TestReplayer replayer(binding, tolerance);
  const auto replay = [&](const testgen::TestCase& test, const std::string& failure) {
    const Stopwatch running;
    const TestVerdict verdict = replayer.run(test, on_step);
    // A failure may have left the implementation in any state.
    if (verdict.kind == TestVerdict::Kind::Failed) implementation.stop_process();
    report.entries.push_back({test.name,
                              failure.empty() ? verdict : TestVerdict{TestVerdict::Kind::Failed, failure},
                              running.elapsed()});
  };
  for (const testgen::TestCase& test : suite_.cases) replay(test, "");
  for (const frontends::InstrumentedModel::Scenario& scenario : instrumented.scenarios) {
    const auto [test, failure] = play_scenario(binding, scenario, options_.input.seed.value_or(0));
    replay(test, failure);
  }
  report.coverage = replayer.coverage().metrics();
  return report;
}

}  // namespace assay::campaign
