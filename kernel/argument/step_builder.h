#pragma once

#include "kernel/argument/plan.h"

namespace assay::argument {

/// What the planning of every rule works with.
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
  /// Its assertions and, if they do not speak of faults, that there are none.
  std::vector<logic::Clause> promises_of(const Step& claimed) const;
  /// It must be about all runs or one state. Throws InputError.
  logic::Clause formula(const Span& written, std::string_view role) const;

  verify::Conjecture conjecture(logic::Clause hypothesis, logic::Clause property) const;
  /// One that is only a part of a rule, and so says nothing of faults or vacuity. A bounded one goes to Z3.
  verify::Conjecture lemma(logic::Clause hypothesis, logic::Clause property) const;
  TaskId add_search(const verify::Conjecture& conjecture);
  TaskId add_sample(const verify::Conjecture& conjecture);
  /// `kind` tells it from other tasks about the conjecture.
  TaskId add(std::string_view kind, const verify::Conjecture& conjecture,
             std::function<std::unique_ptr<verify::Task>()> make, bool has_new_meaning = false);

  void require(std::string name, std::string failure, TaskId task) {
    step.conditions.push_back({std::move(name), std::move(failure), task});
  }
  /// Of the wanted clauses, those that are not among the given ones must follow from them.
  void require_entailed(const std::vector<logic::Clause>& given, std::vector<logic::Clause> wanted,
                        std::string name, const std::string& failure);
  void require_justification();
  /// Objects unless the premises are about the claim's model.
  bool require_one_model();
  void object(std::string reason);

 private:
  const std::vector<Step>& earlier_;
  LeafSettings settings_;
  verify::Docket& docket_;
};

std::vector<logic::Clause> clauses_of(const std::vector<Statement>& statements);
bool rules_out_faults(const Step& step);
/// Whether the claim's horizon ends one of its operators.
bool is_cut(const logic::Formula& formula, const Claim& claim);
/// Whether a horizon makes the premise's probability another than the step's.
bool differ_by_horizon(const Step& step, const Step& premise, const Statement& chance);
/// But for spaces.
bool say_the_same(std::string_view a, std::string_view b);
/// The place of the statement that says the same.
std::optional<std::size_t> find_alike(const std::vector<Statement>& statements, std::string_view text);
/// How many steps ahead its truth is settled.
double lookahead_of(const logic::Formula& formula);

// The rules. Each throws InputError.
void plan_cases(StepBuilder& builder);  ///< For check, smc, and a split whose premises are made.
void plan_named_split(StepBuilder& builder);
void plan_induction(StepBuilder& builder);
void plan_comp(StepBuilder& builder);
void plan_trace(StepBuilder& builder);
void plan_formalization(StepBuilder& builder);
void plan_trials(StepBuilder& builder);  ///< For a formal claim that is taken on trust.

}  // namespace assay::argument
