#pragma once

#include "kernel/argument/stage.h"
#include "kernel/verify/conjecture.h"
#include "kernel/verify/docket.h"

/// Applies each claim's proof rule, to find the tasks that must be solved for it. The coordinator and the
/// workers each compute the same plan.
namespace assay::argument {

using verify::TaskId;

/// A condition that must hold for a rule to apply.
struct Condition {
  std::string name;
  std::string failure;  ///< The message if it is violated.
  TaskId task;
  /// It asks for a run that satisfies the assumptions. While that is undecided, the rule is applied, but the
  /// claim stays unproven.
  bool asks_for_run = false;
};

/// The tasks for one probability in one case: either a sample, or searches for whether the formula holds on
/// all runs and on none.
struct ChanceTasks {
  std::optional<TaskId> sample, always, never;
};

/// The tasks that discharge a claim in one or more cases.
struct Checks {
  std::optional<TaskId> assertions;
  std::vector<TaskId> covers;
  std::vector<ChanceTasks> chances;
};

/// Short searches and small samples that may refute a formal claim that is trusted. A task is missing if the
/// engines reject its formula.
struct Trials {
  std::optional<TaskId> assertions;
  std::vector<std::optional<TaskId>> covers, samples;
};

struct Case {
  std::string name;  ///< It is empty if the case is the whole claim.
  std::size_t checks;
  std::vector<ir::Value> pins;
};

/// Something that the argument relies on without proof, such as a fact or a justification.
struct Support {
  std::string kind;
  std::string claim;
  std::string text;
};

/// A claim to which its proof rule has been applied.
struct Step {
  Claim claim;
  /// It is null for an informal claim, and the next two groups of members are then empty.
  std::shared_ptr<Stage> stage;

  std::vector<Statement> assumptions, assertions, covers;
  std::vector<Statement> chances;  ///< The assertions about probabilities.
  std::optional<logic::Clause> hypothesis;

  std::vector<Checks> checks;
  std::vector<Case> cases;
  /// The probability of each case, or else of each premise, in the initial distribution under the hypothesis.
  /// It is missing if it cannot be computed.
  std::optional<std::vector<double>> weights;
  /// It is sampled in place of cases that are too many or have no weights.
  std::optional<Case> unsplit;

  std::optional<Trials> trials;

  std::string objection;  ///< It is set if the rule fails without any search.
  std::vector<Condition> conditions;
  std::vector<Support> supports;
};

/// Whether the step relies on a fact or a justification.
bool is_taken_on_trust(const Step& step);

struct Plan {
  std::vector<Step> steps;  ///< One step for each claim, so the root is the last.
  std::vector<std::string> strays;
};

inline constexpr std::size_t max_leaves = 200'000;

/// The settings that all leaves share.
struct LeafSettings {
  std::uint64_t seed;
  logic::Arithmetic arithmetic;
};

/// Adds the plan's tasks to the cache. Throws InputError.
Plan make_plan(const File& file, const Library& library, const LeafSettings& settings,
               verify::Docket& docket);

}  // namespace assay::argument
