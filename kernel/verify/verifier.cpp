// A query is decided by up to four searches, each of which has its own WitnessFinder:
//
// 1. The main search looks for a counterexample, or for an example if the query is existential.
// 2. A second search looks for a run that ends in a fault (a run-time error of the model).
// 3. If the main search found nothing, the third looks for any run that satisfies the hypothesis. Without
//    one, the verdict would be vacuous.
// 4. If the property holds, the last looks for a run that reaches its trigger.
//
// The second and third can only turn a verdict into "unknown". The last gives only a warning.

#include "kernel/verify/verifier.h"

#include <algorithm>
#include <array>

#include "kernel/ir/definedness.h"
#include "kernel/ir/effects.h"
#include "kernel/statespace/successors/finiteness.h"
#include "kernel/support/errors.h"
#include "kernel/support/option.h"
#include "kernel/verify/constant_draw_run.h"
#include "kernel/verify/side_conditions.h"

namespace assay::verify {
namespace {

using Effort = EngineCall::Effort;
using logic::AnnotatedFormula;
using logic::Arithmetic;
using logic::SearchResult;

// Thresholds on the number of outcomes of the start, and of one step. Above the first of each pair, Z3 is
// tried first. Above the second, only Z3 is used.
constexpr double many_starts = 1e8, too_many_starts = 1e30;
constexpr double many_steps = 1e5, too_many_steps = 1e9;

void set_error(VerificationResult& result, const Diagnostic& error) {
  result.verdict = VerificationVerdict::Unknown;
  result.limit = SearchLimit::None;
  result.unknown_reason = UnknownReason::Error;
  result.message = render(error);
}

/// Returns one or two engines. The second is the fallback if the first cannot decide. Throws InputError.
std::vector<EngineKind> engines_for(const VerificationQuery& query, WitnessFinder& finder) {
  const bool needs_exact_reals = query.arithmetic == Arithmetic::Real && finder.problem().uses_rounding;
  if (query.engine == EngineKind::Bmc || query.engine == EngineKind::Induction) return {query.engine};
  const logic::SearchProblem& problem = finder.slice().problem;
  const std::optional<Diagnostic> infinity = statespace::find_infinite_branching(problem);
  if (query.engine == EngineKind::Explicit) {
    if (needs_exact_reals)
      reject(query.property.span, "the explicit engine computes in floating point, and not with exact reals",
             fmt::format("use {} induction or {} bmc", Option::Engine, Option::Engine));
    if (infinity) throw InputError({*infinity});
    return {EngineKind::Explicit};
  }
  double starts = estimate_branching(problem.model, problem.start()).outcomes;
  for (const ir::VarId id : query.fixed_variables)
    starts /= problem.model[id].range.high - problem.model[id].range.low + 1;
  // Only the enabled moves of guarded commands branch, and those are far fewer than the estimate.
  const bool has_moves = std::holds_alternative<ir::GuardedCommands>(query.model->behaviour);
  const double steps = has_moves ? 1 : estimate_branching(problem.model, problem.step()).outcomes;
  if (infinity || needs_exact_reals || starts > too_many_starts || steps > too_many_steps)
    return {EngineKind::Induction};
  if (starts > many_starts || steps > many_steps) return {EngineKind::Induction, EngineKind::Explicit};
  return {EngineKind::Explicit, EngineKind::Induction};
}

class Verifier final : public VerificationTask {
 public:
  explicit Verifier(VerificationQuery query)
      : query_(std::move(query)), engines_(engines_for(query_, main_)) {}

  void prepare() override {
    if (engines_.front() == EngineKind::Explicit)
      (query_.is_non_vacuity_check ? for_any_run_ : main_).generator();
  }

  VerificationResult perform(const TaskPart& part, const logic::SearchBudget& budget,
                             const SearchResources& resources) override {
    // Only the explicit engine splits a leaf, and only it can search one partition of the initial states.
    const bool is_partition = part.initial_filter.partition_count > 1;
    // A group of workers shares a leaf only after the explicit engine has run out of memory on it. The
    // members must all make the same calls, so they go straight to that engine and not through Z3.
    const bool is_explicit_only =
        is_partition || resources.group.communicator != nullptr || resources.pools_memory;
    EngineCall call{is_explicit_only ? EngineKind::Explicit : engines_.front(),
                    part.initial_filter,
                    budget,
                    &resources,
                    query_.arithmetic,
                    query_.is_quick_check ? Effort::QuickCheck : Effort::Full};
    if (query_.depth) call.budget.depth = query_.depth;
    VerificationResult result = decide(call);
    const bool needs_other_engine = call.engine == EngineKind::Explicit
                                        ? result.limit == SearchLimit::Unbounded
                                        : result.limit != SearchLimit::None && !result.is_pending();
    if (needs_other_engine && engines_.size() > 1 && !is_partition && call.engine != engines_.back()) {
      call.engine = engines_.back();
      result = decide(call);
    }
    if (result.limit == SearchLimit::Solver && !result.witness && for_fault_.step_has_loop())
      result.message = "it cannot follow a flow whose steps are chosen at run time; `substeps` fixes them";
    if (query_.is_quick_check && !result.is_pending() && result.limit != SearchLimit::None)
      result.limit = SearchLimit::QuickSearch;
    if (result.verdict == VerificationVerdict::Holds && query_.trigger) check_trigger(call, result);
    return result;
  }

 private:
  /// Makes the problem for one of the further searches. `goal_of` gets the model after it has been lowered to
  /// a script, because a model of guarded commands has no fault variable before that. The goal may read the
  /// history variables of `history_source`.
  logic::SearchProblem problem_for(const AnnotatedFormula& hypothesis,
                                   const std::function<logic::Formula(ir::Model&)>& goal_of,
                                   const AnnotatedFormula& history_source) {
    ir::Model model = main_.problem().model;
    const logic::Formula goal = goal_of(model);
    return {std::move(model), hypothesis, AnnotatedFormula::from_parts(goal, "", {&history_source, 1})};
  }

  logic::SearchProblem fault_problem(const AnnotatedFormula& hypothesis) {
    const auto faults = [](ir::Model& model) {
      return eventually(model.expressions, logic::atom(model.read(model.script().fault)));
    };
    return problem_for(hypothesis, faults, hypothesis);
  }

  /// Returns the hypothesis, strengthened with the property's conjuncts of the form `G condition`.
  AnnotatedFormula hypothesis_with_invariants() const {
    const AnnotatedFormula& property = query_.property;
    logic::Formula known = query_.hypothesis.formula;
    for (const logic::Formula& conjunct : conjuncts_of(property.formula)) {
      if (const auto body = body_of_always(query_.model->expressions, conjunct);
          body && !(*body)->is_temporal)
        known = known && conjunct;
    }
    return AnnotatedFormula::from_parts(known, "", std::array{query_.hypothesis, property});
  }

  VerificationResult decide(const EngineCall& call) {
    if (query_.is_non_vacuity_check) return find_run(call);
    VerificationResult result = search(call);
    if (query_.checks_faults_and_vacuity && result.verdict != VerificationVerdict::Unknown && !result.witness)
      check_vacuity(call, result);
    result.is_splittable = result.limit == SearchLimit::Memory && call.engine == EngineKind::Explicit &&
                           call.effort == Effort::Full && !call.resources->pools_memory &&
                           does_one_initial_state_fit(call, result);
    return result;
  }

  /// Searches for a witness, and then for a fault.
  VerificationResult search(const EngineCall& call) {
    const SearchResult found = main_.find(call);
    VerificationResult result{.limit = found.limit,
                              .engine = call.engine,
                              .statistics = found.statistics,
                              .used_exact_reals = found.used_exact_reals && !found.witness,
                              .has_deadlock = found.has_deadlock};
    if (found.witness) {
      result.verdict = query_.is_existential ? VerificationVerdict::Holds : VerificationVerdict::Violated;
      attach_witness(main_, *found.witness, result);
      if (result.verdict != VerificationVerdict::Holds) return result;
    } else if (found.limit == SearchLimit::None) {
      result.verdict = query_.is_existential ? VerificationVerdict::Violated : VerificationVerdict::Holds;
    }
    if (found.unbounded_variable && query_.engine == EngineKind::Explicit)
      set_error(result, statespace::describe_unbounded(main_.problem(), *found.unbounded_variable));
    if (query_.checks_faults_and_vacuity && result.unknown_reason == UnknownReason::None)
      check_faults(found, call, result);
    return result;
  }

  /// Replays the witness and stores it in the result. If the replay shows an error in the model, or a
  /// condition that is undefined, the result becomes that error.
  void attach_witness(WitnessFinder& finder, const logic::Witness& witness,
                      VerificationResult& result) const {
    const ReplayedRun run = finder.replay(witness);
    result.witness = run.witness();
    result.trace_text = run.trace_text();
    if (run.fault()) result.message = render(*run.fault());
    if (run.fault() && !query_.model->fault() && query_.origin == logic::SearchOrigin::Initial) {
      set_error(result, *run.fault());
    } else if (result.unknown_reason == UnknownReason::Fault) {
      ensure(run.fault().has_value(), "a run to a fault does not replay");
    } else if (!run.is_witness()) {
      const std::optional<Diagnostic> undefined = run.find_undefined();
      ensure(undefined.has_value(), "a witness does not replay");
      set_error(result, *undefined);
    }
  }

  /// Makes the verdict unknown if a run can end in a fault, or if that cannot be ruled out. It makes a
  /// separate search for a fault, unless the main search (`found`) has already settled the question.
  void check_faults(const SearchResult& found, EngineCall call, VerificationResult& result) {
    const logic::SearchProblem& problem = main_.problem();
    WitnessFinder* finder = &main_;
    std::optional<logic::Witness> fault = found.fault;
    const bool is_by_z3 = call.engine != EngineKind::Explicit;
    const bool is_search_worthwhile =
        found.limit == SearchLimit::None ||
        (found.limit != SearchLimit::Cancelled && (is_by_z3 || query_.is_quick_check));
    const bool is_needed = !problem.mentions_fault() || (found.limit == SearchLimit::None && !found.witness);
    if (!fault && problem.may_fault && !found.has_seen_all_faults && is_needed && is_search_worthwhile) {
      // The invariants that have just been proved strengthen the induction.
      const bool has_lemma =
          is_by_z3 && result.verdict == VerificationVerdict::Holds && !query_.is_existential;
      finder = has_lemma ? &for_fault_with_lemma_ : &for_fault_;
      if (call.engine == EngineKind::Bmc && found.limit == SearchLimit::None)
        call.engine = EngineKind::Induction;
      // The verdict is unknown anyway. A fault would only give a better reason, so a quick check is enough.
      if (found.limit != SearchLimit::None) call.effort = std::min(call.effort, Effort::QuickCheck);
      const SearchResult fault_search = finder->find(call);
      fault = fault_search.witness;
      result.used_exact_reals = result.used_exact_reals || fault_search.used_exact_reals;
      if (fault_search.limit != SearchLimit::None &&
          (found.limit == SearchLimit::None || fault_search.limit == SearchLimit::Cancelled)) {
        result.unproved = result.verdict == VerificationVerdict::Holds ? UnprovedCondition::FaultFreedom
                                                                       : UnprovedCondition::None;
        result.verdict = VerificationVerdict::Unknown;
        result.limit = fault_search.limit;
      }
      if (fault_search.unbounded_variable && query_.engine == EngineKind::Explicit)
        set_error(result,
                  statespace::describe_unbounded(finder->problem(), *fault_search.unbounded_variable));
    }
    if (!fault || result.is_pending()) return;
    result.verdict = VerificationVerdict::Unknown;
    result.limit = SearchLimit::None;
    result.unknown_reason = UnknownReason::Fault;
    attach_witness(*finder, *fault, result);
  }

  /// Checks whether some run satisfies the hypothesis.
  VerificationResult find_run(const EngineCall& call) {
    const bool is_explicit = call.engine == EngineKind::Explicit;
    const auto has_endless_run = [&] {
      const logic::SearchProblem& any_run = for_any_run_.problem();
      return any_run.tableau.may_need_loop() && call.initial_filter.partition_count == 1 &&
             (for_any_run_.sample(call) || has_constant_draw_run(query_, any_run, call));
    };
    // Z3 is slow to find a lasso, so the heuristics come before it. They come after the explicit engine.
    if (!is_explicit && has_endless_run())
      return {.verdict = VerificationVerdict::Holds, .engine = call.engine};
    const SearchResult found = for_any_run_.find(call);
    VerificationResult result{.engine = call.engine, .statistics = found.statistics};
    // The engines treat an undefined condition as true, so the witness must be replayed.
    const std::optional<ReplayedRun> run =
        found.witness ? std::optional(for_any_run_.replay(*found.witness)) : std::nullopt;
    const bool is_undecided = found.witness ? !run->is_witness() : found.limit != SearchLimit::None;
    if (is_undecided ? is_explicit && has_endless_run() : run.has_value()) {
      result.verdict = VerificationVerdict::Holds;
    } else if (run) {
      const std::optional<Diagnostic> undefined = run->find_undefined();
      ensure(undefined || run->fault(), "a run that meets the assumptions does not replay");
      set_error(result, undefined ? *undefined : *run->fault());
    } else if (found.limit == SearchLimit::None) {
      result.verdict = VerificationVerdict::Violated;
      result.used_exact_reals = found.used_exact_reals;
    } else {
      result.limit = found.limit;
    }
    return result;
  }

  /// A statement about all runs is vacuous unless some run satisfies the hypothesis.
  void check_vacuity(const EngineCall& call, VerificationResult& result) {
    const logic::SearchProblem& problem = main_.problem();
    const bool is_explicit = call.engine == EngineKind::Explicit;
    // No search is needed if an initial state satisfies the hypothesis, and the hypothesis is only about
    // state 0.
    const bool has_start = is_explicit ? result.statistics.initial_states > 0
                                       : query_.fixed_variables.empty() &&
                                             query_.hypothesis.is_trivial(problem.model.expressions);
    const auto may_fail = [&](ir::ExprId condition) {
      return problem.model.expressions[condition].range.may_fail;
    };
    if (has_start && !problem.hypothesis->is_temporal &&
        std::ranges::none_of(conditions_in(problem.hypothesis), may_fail))
      return;
    const VerificationResult run =
        has_start || !is_explicit ? find_run(call) : VerificationResult{VerificationVerdict::Violated};
    if (run.verdict == VerificationVerdict::Holds) return;
    if (run.unknown_reason == UnknownReason::Error) {
      result = run;
      return;
    }
    if (run.verdict == VerificationVerdict::Violated) result.unknown_reason = UnknownReason::Vacuous;
    if (run.verdict == VerificationVerdict::Unknown && result.verdict == VerificationVerdict::Holds)
      result.unproved = UnprovedCondition::NonVacuity;
    result.verdict = VerificationVerdict::Unknown;
    result.limit = run.limit;
  }

  /// Records whether some run that satisfies the hypothesis reaches the property's trigger.
  void check_trigger(EngineCall call, VerificationResult& result) {
    if (call.engine != EngineKind::Explicit) {
      call.engine = EngineKind::Induction;
      call.effort = Effort::Brief;
    }
    const bool is_seen = call.initial_filter.partition_count == 1 && for_trigger_.sample(call);
    const SearchResult found = is_seen ? SearchResult{} : for_trigger_.find(call);
    if (is_seen || found.witness || found.limit == SearchLimit::None)
      result.is_triggered = is_seen || found.witness;
    if (found.limit == SearchLimit::Cancelled)
      result = {.limit = SearchLimit::Cancelled, .engine = result.engine, .statistics = result.statistics};
  }

  /// If even one initial state runs out of memory, splitting would only repeat the failure many times.
  bool does_one_initial_state_fit(const EngineCall& call, const VerificationResult& result) {
    if (call.initial_filter.first_state_only || result.statistics.initial_states < 2 ||
        call.initial_filter.partition_count >= max_partitions)
      return false;
    logic::InitialStateFilter first = call.initial_filter;
    first.first_state_only = true;
    EngineCall quiet{call.engine, first, call.budget, call.resources, call.arithmetic, call.effort};
    quiet.budget.report_progress = [](const logic::SearchStatistics&) {};
    return decide(quiet).limit != SearchLimit::Memory;
  }

  static constexpr std::uint64_t max_partitions = 1U << 14U;

  VerificationQuery query_;
  WitnessFinder main_{query_, [this] { return query_.problem(); }, "main"};
  WitnessFinder for_fault_{query_, [this] { return fault_problem(query_.hypothesis); }, "fault"};
  WitnessFinder for_fault_with_lemma_{query_, [this] { return fault_problem(hypothesis_with_invariants()); },
                                      "lemma"};
  WitnessFinder for_any_run_{query_,
                             [this] {
                               const auto anything = [](ir::Model& model) {
                                 return logic::atom(model.expressions.boolean(true));
                               };
                               return problem_for(query_.hypothesis, anything, query_.hypothesis);
                             },
                             "run"};
  WitnessFinder for_trigger_{
      query_,
      [this] {
        const auto is_triggered = [&](ir::Model& model) {
          ir::ExprPool& pool = model.expressions;
          return eventually(pool, logic::atom(pool.both(ir::Definedness(pool).condition_for(*query_.trigger),
                                                        *query_.trigger)));
        };
        return problem_for(query_.hypothesis, is_triggered, query_.property);
      },
      "trigger"};
  std::vector<EngineKind> engines_;
};

}  // namespace

std::unique_ptr<VerificationTask> make_verifier(VerificationQuery query) {
  return std::make_unique<Verifier>(std::move(query));
}

}  // namespace assay::verify
