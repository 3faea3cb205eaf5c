#pragma once

#include "kernel/requirements/testgen/test_binding.h"

/// Chooses the goals that generated test sequences must reach. A *sequence* is a test that is a run from the
/// initial state. A *goal* is a condition at some place in the model's code, such as "this transition is
/// taken".
namespace assay::testgen {

/// `InstrumentedModel::queries` has the user's goals (`--goal`), then the invariants (`--closest`), then the
/// assumptions (`--assume`). This says how many there are of each.
struct GoalCounts {
  std::size_t goals = 0, invariants = 0, assumptions = 0;
};

struct TestGoal {
  enum class Kind : std::uint8_t {
    Required,   ///< It is reported as a gap if no run reaches it.
    Invariant,  ///< The run that comes closest to violating it becomes a test.
    Optional,   ///< A run that reaches it becomes a test.
    Waypoint,   ///< It only guides the search.
  };

  Kind kind;
  std::string description;
  reachability::SearchTarget target;
  std::optional<std::size_t> module;  ///< The module that contains the goal's place, if any.
};

struct SequencePlan {
  reachability::SearchSpace space;
  std::vector<TestGoal> goals;
  bool is_for_coverage;  ///< The user gave no goal or invariant, so the goals are structural.
};

/// If the user gives no goal or invariant, the goals are all modes, transitions, guards and conditions. It
/// adds probes to the model. Throws InputError.
SequencePlan plan_sequences(InstrumentedModel& instrumented, const GoalCounts& counts);

}  // namespace assay::testgen
