#pragma once

#include <algorithm>

#include "kernel/requirements/testgen/test_replayer.h"
#include "kernel/support/stopwatch.h"

/// The result of `assay test`.
namespace assay::testgen {

struct TestReport {
  struct Entry {
    std::string name;
    TestVerdict verdict;
    Seconds time;
  };

  std::string model;
  std::vector<Entry> entries;
  std::vector<CoverageTracker::CoverageMetric> coverage;
  std::set<std::string> uncompared;  ///< The variables that the implementation never reported.

  std::size_t count(TestVerdict::Kind kind) const {
    return static_cast<std::size_t>(
        std::ranges::count(entries, kind, [](const Entry& entry) { return entry.verdict.kind; }));
  }
  bool is_all_skipped() const { return count(TestVerdict::Kind::Skipped) == entries.size(); }
  /// Tests that were all skipped have shown nothing, so they have not passed.
  bool has_passed() const { return count(TestVerdict::Kind::Failed) == 0 && !is_all_skipped(); }
};

}  // namespace assay::testgen
