#pragma once

#include "kernel/requirements/testgen/coverage.h"

/// Runs stored tests on a model, checks their expected values and measures their coverage.
namespace assay::testgen {

struct TestVerdict {
  enum class Kind : std::uint8_t { Passed, Failed, Skipped };

  Kind kind = Kind::Passed;
  std::string message;
  std::optional<std::size_t> step;  ///< The step at which a sequence failed.
};

/// Whether two values of the variable are equal. Reals are equal if |a - b| <= tolerance * max(|a|, |b|, 1).
bool values_agree(const ir::Variable& variable, ir::Value a, ir::Value b, double tolerance);

/// Runs one test after another in the interpreter, and adds up their coverage. The model need not be the one
/// from which the tests were generated.
class TestReplayer {
 public:
  /// It is called after each step that the model has taken as expected. A verdict other than Passed ends the
  /// test.
  using StepCallback =
      std::function<TestVerdict(const TestCase&, const TestStep&, const reachability::BlockRunner&)>;

  TestReplayer(const TestBinding& binding, double tolerance);

  TestVerdict run(const TestCase& test, const StepCallback& on_step = {});
  const CoverageTracker& coverage() const { return coverage_; }

 private:
  /// These two throw std::invalid_argument if the test does not fit the model.
  ir::Block code_of(const TestCase& test, std::size_t step) const;
  reachability::PartialAssignment bind(const NamedValues& values, bool must_fit) const;
  TestVerdict run_step(const TestCase& test, std::size_t number, std::map<ir::VarId, ir::Value>& expected);
  TestVerdict try_run_step(const TestCase& test, std::size_t number,
                           std::map<ir::VarId, ir::Value>& expected);

  const TestBinding& binding_;
  const InstrumentedModel& instrumented_;
  double tolerance_;
  reachability::BlockRunner runner_;
  CoverageTracker coverage_;
  std::map<std::string_view, std::size_t> modules_, instances_;  // Their indices, by name.
  bool is_counting_ = true;  // Whether the current step counts for coverage.
};

}  // namespace assay::testgen
