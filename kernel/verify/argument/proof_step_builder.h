#pragma once

#include "kernel/verify/argument/proof_plan.h"

/// The helpers with which each proof rule fills in its ProofStep, and the entry points of the rules.
///
/// An *argument* is a structured proof. Each of its *claims* says that the runs of a model that meet some
/// *assumptions* have some properties, its *assertions*. A *proof rule* derives a claim from other claims,
/// its *premises*. The *plan* has one *step* for each claim, which lists the *tasks* (searches and samples)
/// that its rule needs. A *side condition* must be shown before a rule may be applied.
///
/// A claim is *formal* if it has a model, and *trusted* if it is accepted without proof. A *justification* is
/// a text by the author that assay cannot check. A *fault* is a run-time error of the model, which ends the
/// run. A *horizon* is the step at which temporal operators without a bound end.
namespace assay::argument {

/// Adds tasks and side conditions to one step of the plan.
class ProofStepBuilder {
 public:
  ProofStepBuilder(ProofStep& planned, const std::vector<ProofStep>& earlier, const LeafSettings& settings,
                   verify::ObligationCache& cache)
      : step(planned), claim(planned.claim), earlier_(earlier), settings_(settings), cache_(cache) {}

  ProofStep& step;
  const Claim& claim;

  ir::ExprPool& pool() const { return step.claim_model->pool(); }
  std::vector<const ProofStep*> premises() const;
  logic::AnnotatedFormula all_of(const std::vector<logic::AnnotatedFormula>& clauses) const {
    return logic::all_of(pool(), clauses);
  }
  logic::AnnotatedFormula no_fault() const;
  /// Returns the step's assertions, and also `G !fault` if they rule out faults.
  std::vector<logic::AnnotatedFormula> guarantees_of(const ProofStep& claimed) const;
  /// Returns the lowered form of a formula of the claim. It must be about all runs or about one state. `role`
  /// says how the formula is used, for the message. Throws InputError.
  logic::AnnotatedFormula formula(const Span& written, std::string_view role) const;

  verify::VerificationQuery make_query(logic::AnnotatedFormula hypothesis,
                                       logic::AnnotatedFormula property) const;
  /// Makes a query that is only a part of a rule, so it checks neither faults nor *vacuity* (that no run
  /// meets the assumptions). If its formulas are bounded, it uses BMC.
  verify::VerificationQuery make_lemma(logic::AnnotatedFormula hypothesis,
                                       logic::AnnotatedFormula property) const;
  TaskId add_search(const verify::VerificationQuery& query);
  TaskId add_sample(const verify::VerificationQuery& query);
  /// `kind` distinguishes the task from other tasks for the same query. `has_adaptive_integration` is needed
  /// only for a second model that the task reads; see TaskEntry.
  TaskId add(std::string_view kind, const verify::VerificationQuery& query,
             std::function<std::unique_ptr<verify::VerificationTask>()> make,
             bool has_adaptive_integration = false);

  /// Adds a side condition that `task` decides. `failure` is the message if it is violated.
  void require(std::string name, std::string failure, TaskId task) {
    step.side_conditions.push_back({std::move(name), std::move(failure), task});
  }
  /// Adds the side condition that the given formulas entail the wanted ones. A wanted formula with the same
  /// text as a given one needs no proof, and is skipped.
  void require_entailed(const std::vector<logic::AnnotatedFormula>& given,
                        std::vector<logic::AnnotatedFormula> wanted, std::string name,
                        const std::string& failure);
  /// Records that the step relies on the author's justification, or marks the rule as inapplicable if the
  /// claim has none.
  void require_justification();
  /// Marks the rule as inapplicable unless all premises have the claim's model. Returns whether it still
  /// applies.
  bool require_same_model();
  /// Records why the rule cannot be applied, which leaves the claim unproven. Only the first reason is kept.
  void mark_inapplicable(std::string reason);

 private:
  const std::vector<ProofStep>& earlier_;
  LeafSettings settings_;
  verify::ObligationCache& cache_;
};

std::vector<logic::AnnotatedFormula> clauses_of(const std::vector<ClaimStatement>& statements);
/// Whether the claim also says that no run ends in a fault. Assertions that do not mention `fault` imply
/// that.
bool rules_out_faults(const ProofStep& step);
/// Whether the claim's horizon truncates one of the formula's temporal operators.
bool is_cut_by_horizon(const logic::Formula& formula, const Claim& claim);
/// Whether a horizon makes the premise's probability differ from the step's.
bool differ_by_horizon(const ProofStep& step, const ProofStep& premise,
                       const ClaimStatement& probability_query);
/// Spaces count only where they separate two words.
bool equal_ignoring_spaces(std::string_view a, std::string_view b);
/// Returns the index of the statement with that text, ignoring spaces.
std::optional<std::size_t> find_by_text(const std::vector<ClaimStatement>& statements, std::string_view text);
/// Returns the number of future steps on which the formula's truth depends, or infinity.
double lookahead_of(const logic::Formula& formula);

// One function for each proof rule. Each throws InputError.
void plan_cases(ProofStepBuilder& builder);  ///< Plans check, smc, and a split with generated cases.
void plan_named_split(ProofStepBuilder& builder);
void plan_induction(ProofStepBuilder& builder);
void plan_comp(ProofStepBuilder& builder);
void plan_trace(ProofStepBuilder& builder);
void plan_formalization(ProofStepBuilder& builder);
void plan_quick_checks(ProofStepBuilder& builder);  ///< Plans the checks of a formal claim that is trusted.

}  // namespace assay::argument
