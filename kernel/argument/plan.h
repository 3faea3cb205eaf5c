#pragma once

#include "kernel/argument/stage.h"
#include "kernel/verify/conjecture.h"
#include "kernel/verify/docket.h"

/// What must be found out for each claim. The coordinator and the workers each work this out alike.
namespace assay::argument {

using verify::TaskId;

/// Something that a rule needs before it applies.
struct Condition {
  std::string name;
  std::string failure;  ///< What is wrong if it is violated.
  TaskId task;
  /// It asks for a run that meets the assumptions. While that is open the rule applies, but proves nothing.
  bool asks_for_run = false;
};

/// The tasks that bear on one probability in one case: a sample, or two searches.
struct ChanceTasks {
  std::optional<TaskId> sample, always, never;
};

/// The tasks that discharge a claim in some cases.
struct Checks {
  std::optional<TaskId> assertions;
  std::vector<TaskId> covers;
  std::vector<ChanceTasks> chances;
};

/// For a formal claim that is taken on trust: short searches and small samples, which may refute it. There is
/// none for what the engines refuse.
struct Trials {
  std::optional<TaskId> assertions;
  std::vector<std::optional<TaskId>> covers, samples;
};

struct Case {
  std::string name;  ///< Empty if it is the whole claim.
  std::size_t checks;
  std::vector<ir::Value> pins;
};

/// Something that is taken on trust.
struct Support {
  std::string kind;
  std::string claim;
  std::string text;
};

/// A claim with its rule applied.
struct Step {
  Claim claim;
  std::shared_ptr<Stage> stage;  ///< Null if the claim is in words. It then has none of the next two groups.

  std::vector<Statement> assumptions, assertions, covers;
  std::vector<Statement> chances;  ///< The assertions that are about a probability.
  std::optional<logic::Clause> hypothesis;

  std::vector<Checks> checks;
  std::vector<Case> cases;
  /// Of the cases or else the premises, in the initial distribution under the hypothesis, if that is known.
  std::optional<std::vector<double>> weights;
  std::optional<Case> unsplit;  ///< Sampled in place of cases that have no weights.

  std::optional<Trials> trials;

  std::string objection;  ///< Why the rule does not apply, if that is plain without a search.
  std::vector<Condition> conditions;
  std::vector<Support> supports;
};

/// Whether it rests on a fact or a justification.
bool is_taken_on_trust(const Step& step);

struct Plan {
  std::vector<Step> steps;  ///< By claim, so the root is the last.
  std::vector<std::string> strays;
};

inline constexpr std::size_t max_leaves = 200'000;

/// What the leaves of all claims have in common.
struct LeafSettings {
  std::uint64_t seed;
  logic::Arithmetic arithmetic;
};

/// Adds its tasks to the docket. Throws InputError.
Plan make_plan(const File& file, const Library& library, const LeafSettings& settings,
               verify::Docket& docket);

}  // namespace assay::argument
