#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

/// The data of a test suite. Tests store variable names and values as text, so that they stay usable when the
/// model changes.
/// See docs/reference/testing.md for unit tests and sequences, and mcdc_conditions.h for decisions and
/// conditions.
namespace assay::testgen {

struct NamedValue {
  std::string name, value;

  bool operator==(const NamedValue&) const = default;
};
using NamedValues = std::vector<NamedValue>;

struct TestStep {
  NamedValues inputs;
  /// In a sequence, each value is expected until a later step names its variable again.
  NamedValues expected;
  bool faults = false;  ///< The step is expected to end in a run-time error of the model.
};

/// The value of each condition of a decision. A condition that was not evaluated has no value.
using ConditionVector = std::vector<std::optional<bool>>;

struct TestCase {
  /// Files store the numeric values.
  enum class Kind : std::uint8_t {
    Call,      ///< One call of a module, from the state that the test's only step gives.
    Tick,      ///< One tick of an instance, from such a state.
    Sequence,  ///< A run from the initial state. Its first step is the model's start.
  };

  Kind kind = Kind::Sequence;
  std::string subject;  ///< The name of the module or the instance.
  std::vector<TestStep> steps;
  std::vector<std::string> covers;  ///< Descriptions of the goals that it reaches.
  ConditionVector conditions;       ///< The vector of the decision for which it was generated.
  bool outcome = false;
  std::string name;
};

/// A coverage goal for which no test was generated.
struct CoverageGap {
  std::string what, reason;
  bool is_proven = false;  ///< It is proved that no such test exists.
};

/// The run that came closest to violating an invariant.
struct ClosestApproach {
  std::string invariant;
  double margin = 0;  ///< It is 0 if the run violates the invariant.
  std::uint32_t steps = 0;
};

/// Describes a decision to the readers of its tests.
struct DecisionSummary {
  std::string module, mode;  ///< The decision is in one of these, and the other is empty.
  std::string instance, kind, location, text;
  std::vector<std::string> conditions;
};

/// The tests and gaps for one decision, or for all sequences.
struct TestBatch {
  DecisionSummary summary;
  std::vector<TestCase> tests, boundary_tests;
  std::vector<CoverageGap> gaps;
  std::vector<ClosestApproach> approaches;
};

struct TestSuite {
  std::string component;  ///< It is set if the suite tests only one component.
  std::vector<TestCase> cases;
};

}  // namespace assay::testgen
