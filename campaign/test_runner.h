#pragma once

#include "campaign/job_options.h"
#include "campaign/message_sink.h"
#include "kernel/frontends/parsed_model.h"
#include "kernel/requirements/testgen/test_report.h"

/// The work of `assay test`. It runs test suites and scenarios on a model. If the user names an
/// implementation, it gets the same tests, and is compared with the model (back-to-back testing).
namespace assay::campaign {

struct TestOptions {
  InputOptions input;  ///< Its seed is for the model's own draws in a scenario.
  StringList suites, scenarios;
  std::optional<std::string> against;    ///< The shell command that starts the implementation.
  std::optional<std::string> component;  ///< The instance that the implementation stands for.
  std::optional<double> tolerance;
  std::optional<Seconds> timeout;
};

/// Reading and running are separate, so that a caller can check its output files before any test runs. Both
/// throw InputError.
class TestRunner {
 public:
  TestRunner(TestOptions options, MessageSink& messages);

  /// Returns the files that have been read. No output may replace them.
  StringList source_files() const;
  testgen::TestReport run() const;

 private:
  frontends::InstrumentedModel instrument() const;

  TestOptions options_;
  frontends::Input input_;
  testgen::TestSuite suite_;
};

}  // namespace assay::campaign
