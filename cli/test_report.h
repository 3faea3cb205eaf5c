#pragma once

#include "cli/json.h"
#include "kernel/testgen/replay.h"

/// What `assay test` has found, and what a suite covers.
namespace assay::cli {

using Measures = std::vector<testgen::Coverage::Measure>;

struct TestReport {
  struct Entry {
    std::string name;
    testgen::Verdict verdict;
    Seconds time;
  };

  std::string model;
  std::vector<Entry> entries;
  Measures coverage;
  std::set<std::string> untold;  ///< By the implementation, and so never compared.

  std::size_t count(testgen::Verdict::Kind kind) const;
};

/// Measured as `assay test` does, by replaying its suite.
Measures coverage_of(const jobs::TestgenJob& job);
std::string describe(const Measures& coverage);
Json json_of(const Measures& coverage);

std::string describe(const TestReport& report);
Json json_of(const TestReport& report);
std::string as_junit(const TestReport& report);

}  // namespace assay::cli
