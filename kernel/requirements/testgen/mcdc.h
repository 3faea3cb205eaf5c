#pragma once

#include "kernel/requirements/testgen/test_binding.h"
#include "kernel/requirements/testgen/unit_solver.h"

/// Generates unit tests for modified condition/decision coverage (MC/DC).
namespace assay::testgen {

/// Generates the tests of one decision at a time, on one thread. They do not depend on earlier calls.
class McdcGenerator {
 public:
  explicit McdcGenerator(InstrumentedModel instrumented);

  /// Returns a minimal set of tests that shows the independent effect of each condition, and some
  /// boundary-value tests. Each gap is a condition for which it has no independence pair.
  TestBatch cover(std::size_t decision, const smt::SolverBudget& solver_budget);

 private:
  InstrumentedModel instrumented_;
  TestBinding binding_;
  smt::ScannedModel scanned_{instrumented_.model};
  std::vector<ir::Range> ranges_;
  std::set<ir::SiteId> starting_sites_;
  reachability::FactIndex facts_;
  std::map<ir::ProcedureId, TestedUnit> units_;
};

}  // namespace assay::testgen
