#pragma once

#include "kernel/requirements/testgen/test_binding.h"
#include "kernel/requirements/testgen/unit_solver.h"

/// Generates unit tests for modified condition/decision coverage (MC/DC). For example, the decision `a && b`
/// has the conditions a and b, and needs three tests: both true, a false, and only b false. mcdc_conditions.h
/// defines the terms.
namespace assay::testgen {

/// Generates the tests of one decision at a time, on one thread. A unit test sets some variables, and makes
/// one call of the module (procedure) or one tick that contains the decision. The result of `cover` does not
/// depend on earlier calls.
class McdcGenerator {
 public:
  explicit McdcGenerator(InstrumentedModel instrumented);

  /// Returns a minimal set of tests that shows the independent effect of each condition, and some
  /// boundary-value tests. A condition for which no independence pair is found is listed as a gap.
  TestBatch cover(std::size_t decision, const smt::SolverBudget& solver_budget);

 private:
  InstrumentedModel instrumented_;
  TestBinding binding_;
  smt::ScannedModel scanned_{instrumented_.model};
  std::vector<ir::Range> ranges_;
  std::set<ir::SiteId> starting_sites_;  // The probes in the code that computes state 0.
  reachability::FactIndex facts_;
  std::map<ir::ProcedureId, TestedUnit> units_;
};

}  // namespace assay::testgen
