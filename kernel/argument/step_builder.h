#pragma once

#include "kernel/argument/plan.h"

/// The helpers with which each proof rule fills in its ProofStep, and the entry points of the rules.
namespace assay::argument {

/// Adds tasks and side conditions to one step of the plan.
class StepBuilder {
 public:
  StepBuilder(Step& planned, const std::vector<Step>& earlier, const LeafSettings& settings,
              verify::Docket& docket)
      : step(planned), claim(planned.claim), earlier_(earlier), settings_(settings), docket_(docket) {}

  Step& step;
  const Claim& claim;

  ir::ExprPool& pool() const { return step.stage->pool(); }
  std::vector<const Step*> premises() const;
  logic::Clause all_of(const std::vector<logic::Clause>& clauses) const {
    return logic::all_of(pool(), clauses);
  }
  logic::Clause no_fault() const;
  /// Returns the step's assertions, and also `G !fault` if they rule out faults.
  std::vector<logic::Clause> promises_of(const Step& claimed) const;
  /// The formula must be about all runs or about one state. Throws InputError.
  logic::Clause formula(const Span& written, std::string_view role) const;

  verify::Conjecture conjecture(logic::Clause hypothesis, logic::Clause property) const;
  /// Makes a query that is only a part of a rule, so it checks neither faults nor vacuity. If its formulas
  /// are bounded, it uses BMC.
  verify::Conjecture lemma(logic::Clause hypothesis, logic::Clause property) const;
  TaskId add_search(const verify::Conjecture& conjecture);
  TaskId add_sample(const verify::Conjecture& conjecture);
  /// `kind` distinguishes the task from other tasks for the same query.
  TaskId add(std::string_view kind, const verify::Conjecture& conjecture,
             std::function<std::unique_ptr<verify::Task>()> make, bool has_new_meaning = false);

  void require(std::string name, std::string failure, TaskId task) {
    step.conditions.push_back({std::move(name), std::move(failure), task});
  }
  /// Adds the side condition that the given formulas entail the wanted ones. It skips those with the same
  /// text.
  void require_entailed(const std::vector<logic::Clause>& given, std::vector<logic::Clause> wanted,
                        std::string name, const std::string& failure);
  void require_justification();
  /// Marks the rule as inapplicable unless all premises have the claim's model. Returns whether it still
  /// applies.
  bool require_one_model();
  void object(std::string reason);

 private:
  const std::vector<Step>& earlier_;
  LeafSettings settings_;
  verify::Docket& docket_;
};

std::vector<logic::Clause> clauses_of(const std::vector<Statement>& statements);
bool rules_out_faults(const Step& step);
/// Whether the claim's horizon truncates one of the formula's temporal operators.
bool is_cut(const logic::Formula& formula, const Claim& claim);
/// Whether a horizon makes the premise's probability differ from the step's.
bool differ_by_horizon(const Step& step, const Step& premise, const Statement& chance);
/// Spaces count only where they separate two words.
bool say_the_same(std::string_view a, std::string_view b);
/// Returns the index of the statement with that text, ignoring spaces.
std::optional<std::size_t> find_alike(const std::vector<Statement>& statements, std::string_view text);
/// Returns the number of future steps on which the formula's truth depends, or infinity.
double lookahead_of(const logic::Formula& formula);

// One function for each proof rule. Each throws InputError.
void plan_cases(StepBuilder& builder);  ///< Plans check, smc, and a split with generated cases.
void plan_named_split(StepBuilder& builder);
void plan_induction(StepBuilder& builder);
void plan_comp(StepBuilder& builder);
void plan_trace(StepBuilder& builder);
void plan_formalization(StepBuilder& builder);
void plan_trials(StepBuilder& builder);  ///< Plans the checks of a formal claim that is trusted.

}  // namespace assay::argument
