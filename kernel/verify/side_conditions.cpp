#include "kernel/verify/side_conditions.h"

#include <algorithm>

#include "kernel/ir/definedness.h"
#include "kernel/ir/interval_evaluator.h"
#include "kernel/smt/smt.h"
#include "kernel/statespace/ltl/tableau_automaton.h"
#include "kernel/statespace/ltl/trace_inclusion.h"
#include "kernel/statespace/successors/finiteness.h"
#include "kernel/verify/replayed_run.h"

namespace assay::verify {
namespace {

/// Converts the result of a search for a counterexample to the side condition.
VerificationResult to_verification_result(const logic::SearchResult& found, EngineKind engine,
                                          const ir::Model& model, const logic::SearchProblem& problem) {
  VerificationResult result{.limit = found.limit,
                            .engine = engine,
                            .statistics = found.statistics,
                            .used_exact_reals = found.used_exact_reals};
  if (found.limit == SearchLimit::None)
    result.verdict = found.witness ? VerificationVerdict::Violated : VerificationVerdict::Holds;
  if (found.witness) result.trace_text = ReplayedRun(model, problem, *found.witness).trace_text();
  return result;
}

/// Z3 lists the *letters*, which are the combinations of truth values that the formulas' atomic conditions
/// can have in one state. The entailment holds if no sequence of those letters satisfies `hypothesis &&
/// !property`.
class EntailmentTask final : public VerificationTask {
 public:
  explicit EntailmentTask(const VerificationQuery& query)
      : problem_(query.problem()), arithmetic_(query.arithmetic) {}

  VerificationResult perform(const TaskPart&, const logic::SearchBudget& budget,
                             const SearchResources&) override try {
    const smt::FeasibleLetters letters = smt::find_letters(problem_, arithmetic_, budget);
    VerificationResult result =
        to_verification_result(letters.result, EngineKind::Bmc, problem_.model, problem_);
    statespace::BoundedMemoryResource memory(budget.memory);
    if (result.verdict == VerificationVerdict::Holds &&
        is_satisfiable(problem_.tableau, letters.initial, letters.all, memory))
      result.verdict = VerificationVerdict::Violated;
    if (result.verdict == VerificationVerdict::Violated && letters.may_be_spurious)
      return {.limit = SearchLimit::Spurious, .engine = EngineKind::Bmc};
    return result;
  } catch (const std::bad_alloc&) {
    return {.limit = SearchLimit::Memory, .engine = EngineKind::Bmc};
  }

 private:
  logic::SearchProblem problem_;
  logic::Arithmetic arithmetic_;
};

class RestartCheckTask final : public VerificationTask {
 public:
  RestartCheckTask(const VerificationQuery& query, ir::ExprId condition)
      : model_(query.model), problem_(query.problem()), condition_(condition), arithmetic_(query.arithmetic) {
    problem_.origin = logic::SearchOrigin::AnyState;
  }

  VerificationResult perform(const TaskPart&, const logic::SearchBudget& budget,
                             const SearchResources&) override {
    return to_verification_result(smt::find_non_initial_state(problem_, condition_, arithmetic_, budget),
                                  EngineKind::Bmc, *model_, problem_);
  }

 private:
  SharedModel model_;
  logic::SearchProblem problem_;
  ir::ExprId condition_;
  logic::Arithmetic arithmetic_;
};

class TraceInclusionTask final : public VerificationTask {
 public:
  TraceInclusionTask(TraceView concrete, const TraceView& abstract)
      : model_(std::move(concrete.model)),
        concrete_(*model_, concrete),
        abstract_(*abstract.model, abstract) {
    // Both models get the same range for each observable, so that equal values are encoded in the same way.
    for (std::size_t i = 0; i < concrete_.observables.size(); ++i) {
      ir::Range& a = concrete_.observables[i].range;
      ir::Range& b = abstract_.observables[i].range;
      a = b = hull(a, b);
    }
  }

  void prepare() override {
    for (ComparedModel* side : {&concrete_, &abstract_}) {
      if (!side->generator)
        side->generator.emplace(side->slice.problem, side->observables, std::vector<ir::VarId>{});
    }
  }

  VerificationResult perform(const TaskPart& part, const logic::SearchBudget& budget,
                             const SearchResources& resources) override {
    logic::SearchResult found = search_trace_inclusion(
        *concrete_.generator, *abstract_.generator, {part.initial_filter, budget, &resources, "inclusion"});
    if (found.witness)
      found.witness =
          with_dropped_draws(*model_, concrete_.problem, concrete_.slice.dropped_draws, *found.witness);
    return to_verification_result(found, EngineKind::Explicit, *model_, concrete_.problem);
  }

 private:
  /// One side of the comparison. Its observables are the fault flag, the observed variables, and for each
  /// condition of the formula its truth value and whether it is defined.
  struct ComparedModel {
    ComparedModel(const ir::Model& model, const TraceView& view)
        : problem(model, view.hypothesis, view.formula),
          slice(statespace::slice_for_search(problem, view.variables)) {
      if (std::optional<Diagnostic> infinity = statespace::find_infinite_branching(slice.problem)) {
        infinity->hint = "leave out `observe`, and give a justification";
        throw InputError({*infinity});
      }
      ir::Model& scripted = slice.problem.model;
      ir::ExprPool& pool = scripted.expressions;
      observables.push_back({scripted.read(scripted.script().fault), {0, 1}});
      for (const ir::VarId id : view.variables)
        observables.push_back({scripted.read(id), scripted[id].range});
      for (const ir::ExprId condition : conditions_in(view.formula.formula)) {
        observables.push_back({true_or_undefined(pool, condition), {0, 1}});
        observables.push_back({ir::Definedness(pool).condition_for(condition), {0, 1}});
      }
    }

    logic::SearchProblem problem;
    logic::SlicedProblem slice;
    std::vector<statespace::Observable> observables;
    std::optional<statespace::NextStateGenerator> generator;
  };

  SharedModel model_;
  ComparedModel concrete_, abstract_;
};

}  // namespace

std::unique_ptr<VerificationTask> make_entailment(const VerificationQuery& query) {
  return std::make_unique<EntailmentTask>(query);
}

std::unique_ptr<VerificationTask> make_restart_check(const VerificationQuery& query, ir::ExprId condition) {
  return std::make_unique<RestartCheckTask>(query, condition);
}

std::unique_ptr<VerificationTask> make_inclusion(TraceView concrete, const TraceView& abstract) {
  return std::make_unique<TraceInclusionTask>(std::move(concrete), abstract);
}

bool have_same_shape(const logic::Formula& a, const logic::Formula& b) {
  return a->kind == b->kind && a->window.earliest == b->window.earliest &&
         a->window.latest == b->window.latest &&
         std::ranges::equal(a->operands, b->operands, have_same_shape);
}

std::vector<ir::ExprId> conditions_in(const logic::Formula& formula) {
  std::vector<ir::ExprId> conditions;
  if (formula->operands.empty()) conditions.push_back(formula->condition);
  for (const logic::Formula& operand : formula->operands)
    std::ranges::copy(conditions_in(operand), std::back_inserter(conditions));
  return conditions;
}

}  // namespace assay::verify
