#pragma once

#include "kernel/verify/argument/claim_model.h"
#include "kernel/verify/obligation_cache.h"
#include "kernel/verify/verification_query.h"

/// Applies each claim's proof rule, to find the tasks (searches and samples) that must be solved for it.
/// Nothing is solved here. The coordinator and the workers each compute the same plan.
///
/// An *argument* is a structured proof. Each of its *claims* says that the runs of a model that meet some
/// *assumptions* have some properties, its *assertions*. A *proof rule* derives a claim from other claims,
/// its *premises*. The *root* is the claim that the argument sets out to prove. A *cover* is a formula that
/// some run must satisfy. A *leaf* is the part of a task that a worker computes as one unit.
///
/// A claim is *formal* if it has a model, and *informal* if its formulas are only text. It is *trusted* if it
/// is accepted without proof, as a fact or because of the author's justification.
namespace assay::argument {

using verify::TaskId;

/// A condition that must hold for a rule to apply.
struct SideCondition {
  std::string name;
  std::string failure;  ///< The message if it is violated.
  TaskId task;
  /// It asks for a run that satisfies the assumptions. While that is undecided, the rule is applied, but the
  /// claim stays unproven.
  bool is_non_vacuity_check = false;
};

/// The tasks for one probability in one case: either a sample, or searches for whether the formula holds on
/// all runs and on none.
struct ProbabilityTasks {
  std::optional<TaskId> sample, always, never;
};

/// The tasks that discharge a claim in one or more cases.
struct CaseTasks {
  std::optional<TaskId> assertions;
  std::vector<TaskId> covers;
  std::vector<ProbabilityTasks> probabilities;
};

/// Short searches and small samples that may refute a formal claim that is trusted. A task is missing if the
/// engines reject its formula.
struct QuickChecks {
  std::optional<TaskId> assertions;
  std::vector<std::optional<TaskId>> covers, samples;
};

/// One case of a case split. A claim that is checked or sampled directly has a single case.
struct SplitCase {
  std::string name;                     ///< It is empty if the case is the whole claim.
  std::size_t tasks_index;              ///< An index into ProofStep::case_tasks.
  std::vector<ir::Value> fixed_values;  ///< In a split over variables, their values in state 0.
};

/// Something that the argument relies on without proof, such as a fact or a justification.
struct TrustedItem {
  std::string kind;
  std::string claim;
  std::string text;
};

/// A claim to which its proof rule has been applied.
struct ProofStep {
  Claim claim;
  /// It is null for an informal claim, and the next two groups of members are then empty.
  std::shared_ptr<ClaimModel> claim_model;

  std::vector<ClaimStatement> assumptions, assertions, covers;
  std::vector<ClaimStatement> probability_queries;    ///< The assertions about probabilities.
  std::optional<logic::AnnotatedFormula> hypothesis;  ///< The conjunction of the assumptions.

  std::vector<CaseTasks> case_tasks;
  std::vector<SplitCase> cases;
  /// The probability of each case, or else of each premise, in the initial distribution under the hypothesis.
  /// It is missing if it cannot be computed.
  std::optional<std::vector<double>> weights;
  /// The whole claim as one case. It is sampled in place of cases that are too many or have no weights.
  std::optional<SplitCase> unsplit;

  std::optional<QuickChecks> quick_checks;

  std::string inapplicable_reason;  ///< It is set if the rule fails without any search.
  std::vector<SideCondition> side_conditions;
  std::vector<TrustedItem> trusted;
};

/// Whether the step relies on a fact or a justification.
bool is_trusted(const ProofStep& step);

struct ProofPlan {
  std::vector<ProofStep> steps;  ///< One step for each claim, so the root is the last.
  std::vector<std::string> unused_claims;
};

inline constexpr std::size_t max_leaves = 200'000;

/// The settings that all leaves share.
struct LeafSettings {
  std::uint64_t seed;
  logic::Arithmetic arithmetic;
};

/// Adds the plan's tasks to the cache. Throws InputError.
ProofPlan make_plan(const ArgumentFile& file, const ModelFiles& model_files, const LeafSettings& settings,
                    verify::ObligationCache& cache);

}  // namespace assay::argument
