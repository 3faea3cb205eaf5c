#pragma once

#include "cli/json.h"
#include "kernel/requirements/testgen/test_replayer.h"
#include "report/text/coverage_text.h"

/// What `assay test` has found.
namespace assay::cli {

struct TestReport {
  struct Entry {
    std::string name;
    testgen::TestVerdict verdict;
    Seconds time;
  };

  std::string model;
  std::vector<Entry> entries;
  report::CoverageMetrics coverage;
  std::set<std::string> uncompared;  ///< By the implementation, and so never compared.

  std::size_t count(testgen::TestVerdict::Kind kind) const;
};

Json to_json_value(const report::CoverageMetrics& coverage);

std::string describe(const TestReport& report);
Json to_json_value(const TestReport& report);
std::string as_junit(const TestReport& report);

}  // namespace assay::cli
