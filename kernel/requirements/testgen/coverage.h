#pragma once

#include <set>

#include "kernel/requirements/testgen/mcdc_conditions.h"

/// Measures the structural coverage of tests: which modes were active, which transitions were taken, which
/// guards held, which outcomes each decision had, and modified condition/decision coverage (MC/DC).
/// mcdc_conditions.h defines decisions, conditions and their vectors.
namespace assay::testgen {

/// Records which parts of a model the tests have exercised.
class CoverageTracker {
 public:
  struct CoverageMetric {
    struct UncoveredItem {
      std::string what;
      Span span;
    };

    std::string_view name;  ///< One of "modes", "transitions", "guards", "branches" and "mcdc".
    std::size_t covered = 0;
    std::vector<UncoveredItem> missing;

    std::size_t total() const { return covered + missing.size(); }
  };

  explicit CoverageTracker(const InstrumentedModel& instrumented);

  /// Call this whenever a test passes a probe, which marks a decision or a transition in the code.
  void record_probe(ir::SiteId site, const reachability::BlockRunner& runner);
  /// Records the mode that is active in that instance of a component.
  void record_mode(std::size_t instance, const reachability::BlockRunner& runner);

  std::vector<CoverageMetric> metrics() const;

 private:
  const InstrumentedModel& instrumented_;
  std::vector<std::pair<std::size_t, const InstrumentedModel::Evaluation*>>
      evaluations_;  // For each site, the index of its decision and its evaluation.
  std::vector<bool> is_passed_;
  std::vector<std::set<ConditionVector>> vectors_;  // The vectors seen for each decision.
  std::vector<std::set<std::uint32_t>> leaves_;     // The innermost modes seen for each instance.
};

}  // namespace assay::testgen
