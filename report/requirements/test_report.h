#pragma once

#include "kernel/requirements/testgen/test_replayer.h"
#include "kernel/support/stopwatch.h"
#include "report/requirements/coverage_text.h"

/// The results of `assay test`, as text, JSON and JUnit XML.
namespace assay::report {

struct TestReport {
  struct Entry {
    std::string name;
    testgen::TestVerdict verdict;
    Seconds time;
  };

  std::string model;
  std::vector<Entry> entries;
  CoverageMetrics coverage;
  std::set<std::string> uncompared;  ///< The variables that the implementation never reported.

  std::size_t count(testgen::TestVerdict::Kind kind) const;
};

std::string describe(const TestReport& report);
std::string as_json(const TestReport& report);
std::string as_junit(const TestReport& report);

}  // namespace assay::report
