#pragma once

#include "kernel/verify/argument/stratified_sampling.h"

/// Computes the verdict of each claim in an argument from the results of its leaves, which are the searches
/// and samples that workers compute. The assessment is repeated as results arrive, and each pass requests the
/// leaves that are needed next.
///
/// An *argument* is a structured proof. Each of its *claims* says that the runs of a model that meet some
/// *assumptions* have some properties, its *assertions*. A *proof rule* derives a claim from other claims,
/// its *premises*. The *root* is the claim that the argument sets out to prove. A *side condition* must be
/// shown before a rule may be applied. The rule `split` divides a claim's runs into *cases*. The *plan* has
/// one *step* for each claim, which lists the tasks that its rule needs.
///
/// The *hypothesis* is the conjunction of the assumptions. A *witness* is the example or counterexample that
/// a search finds. A *fault* is a run-time error of the model, which ends the run.
namespace assay::argument {

enum class ClaimVerdict : std::uint8_t { Unproven, Valid, Invalid };
std::string_view name_of(ClaimVerdict verdict);

struct ProbabilityResult {
  std::string text;
  stats::Interval bounds{0, 1};
  std::uint64_t runs = 0;
};

/// A claim, or a case or side condition that assay has generated for a claim.
struct ArgumentNode {
  std::string name;
  std::string rule_name;
  std::optional<std::size_t> owner;  ///< For a generated node, the index of its claim.
  ClaimVerdict verdict = ClaimVerdict::Unproven;
  std::string reason;
  std::string trace_text;  ///< A run that shows what is wrong, as text.
  std::vector<std::size_t> children;
  std::vector<ProbabilityResult> probabilities;
  std::uint64_t empty_cases = 0;  ///< The number of cases of a split that no run meets.
  // These totals cover the node's own leaves, and those of the nodes that were generated for it.
  std::uint64_t leaves = 0, states = 0;
  double seconds = 0;
};

/// The verdicts of all claims, as far as the results so far decide them.
struct Assessment {
  std::vector<ArgumentNode> nodes;  ///< The claims come first, in the order of the plan's steps.
  std::size_t root;
  std::vector<TrustedItem> trusted;  ///< What the root relies on without proof.
  std::optional<double> confidence;  ///< It is set if anything was sampled.
  /// A counterexample to the root claim, or a run to its fault.
  std::optional<logic::Witness> counterexample;
  std::vector<std::string> errors;  ///< Rendered diagnostics.
  bool is_over_budget = false;

  ClaimVerdict verdict() const { return nodes[root].verdict; }
};

/// Returns the query that all assertions of the step hold under its hypothesis.
verify::VerificationQuery assertion_query(const ProofStep& step);

struct SamplingTargets {
  double confidence = 0.95;  ///< The joint confidence of all samples.
  double half_width = 0.01;
  std::uint64_t runs = 100'000'000;  ///< The budget for each probability.
};

/// Assesses the argument with the results so far, and requests from the cache whatever is needed next.
Assessment assess(const ProofPlan& plan, const SamplingTargets& targets, verify::ObligationCache& cache);

}  // namespace assay::argument
