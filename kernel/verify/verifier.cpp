#include "kernel/verify/verifier.h"

#include <algorithm>
#include <array>

#include "kernel/base/errors.h"
#include "kernel/explore/finiteness.h"
#include "kernel/ir/definedness.h"
#include "kernel/ir/effects.h"
#include "kernel/verify/side_conditions.h"
#include "kernel/verify/steady_run.h"

namespace assay::verify {
namespace {

using Effort = EngineCall::Effort;
using logic::Arithmetic;
using logic::Clause;
using logic::Finding;

// Thresholds on the number of outcomes of the start, and of one step. Above the first of each pair, Z3 is
// tried first. Above the second, only Z3 is used.
constexpr double many_starts = 1e8, hopeless_starts = 1e30;
constexpr double many_steps = 1e5, hopeless_steps = 1e9;

void fail(Outcome& outcome, const Diagnostic& error) {
  outcome.verdict = Verdict::Unknown;
  outcome.limit = Limit::None;
  outcome.hitch = Hitch::Error;
  outcome.remark = render(error);
}

/// Returns one or two engines. The second is the fallback if the first cannot decide. Throws InputError.
std::vector<Engine> engines_for(const Conjecture& conjecture, WitnessFinder& finder) {
  const bool needs_exact_reals = conjecture.arithmetic == Arithmetic::Real && finder.problem().rounds;
  if (conjecture.engine == Engine::Bmc || conjecture.engine == Engine::Induction) return {conjecture.engine};
  const logic::Problem& problem = finder.slice().problem;
  const std::optional<Diagnostic> infinity = explore::find_infinity(problem);
  if (conjecture.engine == Engine::Explicit) {
    if (needs_exact_reals)
      reject(conjecture.property.span,
             "the explicit engine computes in floating point, and not with exact reals",
             "use --engine induction or --engine bmc");
    if (infinity) throw InputError({*infinity});
    return {Engine::Explicit};
  }
  double starts = freedom_of(problem.model, problem.start()).outcomes;
  for (const ir::VarId id : conjecture.pinned)
    starts /= problem.model[id].range.high - problem.model[id].range.low + 1;
  const double steps = conjecture.model->script ? freedom_of(problem.model, problem.step()).outcomes : 1;
  if (infinity || needs_exact_reals || starts > hopeless_starts || steps > hopeless_steps)
    return {Engine::Induction};
  if (starts > many_starts || steps > many_steps) return {Engine::Induction, Engine::Explicit};
  return {Engine::Explicit, Engine::Induction};
}

class Verifier final : public Task {
 public:
  explicit Verifier(Conjecture conjecture)
      : conjecture_(std::move(conjecture)), engines_(engines_for(conjecture_, main_)) {}

  void prepare() override {
    if (engines_.front() == Engine::Explicit)
      (conjecture_.asks_only_for_run ? for_any_run_ : main_).machine();
  }

  Outcome perform(const Part& part, const logic::Budget& budget, ThreadTeam* team) override {
    // Only the explicit engine splits a leaf, and only it can search one partition of the initial states.
    const bool is_share = part.roots.shares > 1;
    EngineCall call{
        is_share ? Engine::Explicit : engines_.front(),     part.roots, budget, team, conjecture_.arithmetic,
        conjecture_.is_trial ? Effort::Trial : Effort::Full};
    if (conjecture_.depth) call.budget.depth = conjecture_.depth;
    Outcome outcome = decide(call);
    const bool is_unfit = call.engine == Engine::Explicit
                              ? outcome.limit == Limit::Unbounded
                              : outcome.limit != Limit::None && !outcome.is_pending();
    if (is_unfit && engines_.size() > 1 && !is_share) {
      call.engine = engines_.back();
      outcome = decide(call);
    }
    if (outcome.limit == Limit::Solver && !outcome.witness && for_fault_.steps_through_loop())
      outcome.remark = "it cannot follow a flow whose steps are chosen at run time; `substeps` fixes them";
    if (conjecture_.is_trial && !outcome.is_pending() && outcome.limit != Limit::None)
      outcome.limit = Limit::Trial;
    if (outcome.verdict == Verdict::Holds && conjecture_.trigger) look_for_trigger(call, outcome);
    return outcome;
  }

 private:
  /// The goal is built on the model with a script, because only then does a model with moves have a fault
  /// variable.
  logic::Problem problem_for(const Clause& hypothesis,
                             const std::function<logic::Formula(ir::Model&)>& goal_of,
                             const Clause& source_of_past) {
    ir::Model model = main_.problem().model;
    const logic::Formula goal = goal_of(model);
    return {std::move(model), hypothesis, Clause::from(goal, "", {&source_of_past, 1})};
  }

  logic::Problem fault_problem(const Clause& hypothesis) {
    const auto faults = [](ir::Model& model) {
      return eventually(model.expressions, logic::atom(model.read(model.script->fault)));
    };
    return problem_for(hypothesis, faults, hypothesis);
  }

  /// Returns the hypothesis, strengthened with the property's conjuncts of the form `G condition`.
  Clause lemma() const {
    const Clause& property = conjecture_.property;
    logic::Formula known = conjecture_.hypothesis.formula;
    for (const logic::Formula& conjunct : conjuncts_of(property.formula)) {
      if (const auto body = body_of_always(conjecture_.model->expressions, conjunct);
          body && !(*body)->is_temporal)
        known = known && conjunct;
    }
    return Clause::from(known, "", std::array{conjecture_.hypothesis, property});
  }

  Outcome decide(const EngineCall& call) {
    if (conjecture_.asks_only_for_run) return find_run(call);
    Outcome outcome = search(call);
    if (conjecture_.is_wary && outcome.verdict != Verdict::Unknown && !outcome.witness)
      look_for_run(call, outcome);
    outcome.is_splittable = outcome.limit == Limit::Memory && call.engine == Engine::Explicit &&
                            call.effort == Effort::Full && does_one_root_fit(call, outcome);
    return outcome;
  }

  /// Searches for a witness, and then for a fault.
  Outcome search(const EngineCall& call) {
    const Finding found = main_.find(call);
    Outcome outcome{.limit = found.limit,
                    .engine = call.engine,
                    .coverage = found.coverage,
                    .rests_on_reals = found.rests_on_reals && !found.witness,
                    .has_deadlock = found.has_deadlock};
    if (found.witness) {
      outcome.verdict = conjecture_.is_existential ? Verdict::Holds : Verdict::Violated;
      show(main_, *found.witness, outcome);
      if (outcome.verdict != Verdict::Holds) return outcome;
    } else if (found.limit == Limit::None) {
      outcome.verdict = conjecture_.is_existential ? Verdict::Violated : Verdict::Holds;
    }
    if (found.unbounded && conjecture_.engine == Engine::Explicit)
      fail(outcome, explore::describe_unbounded(main_.problem(), *found.unbounded));
    if (conjecture_.is_wary && outcome.hitch == Hitch::None) look_for_fault(found, call, outcome);
    return outcome;
  }

  void show(WitnessFinder& finder, const logic::Witness& witness, Outcome& outcome) const {
    const Run run = finder.replay(witness);
    outcome.witness = run.witness();
    outcome.story = run.story();
    if (run.fault()) outcome.remark = render(*run.fault());
    if (run.fault() && !conjecture_.model->script && conjecture_.origin == logic::Origin::Initial) {
      fail(outcome, *run.fault());
    } else if (outcome.hitch == Hitch::Fault) {
      ensure(run.fault().has_value(), "a run to a fault does not replay");
    } else if (!run.is_witness()) {
      const std::optional<Diagnostic> undefined = run.find_undefined();
      ensure(undefined.has_value(), "a witness does not replay");
      fail(outcome, *undefined);
    }
  }

  void look_for_fault(const Finding& found, EngineCall call, Outcome& outcome) {
    const logic::Problem& problem = main_.problem();
    WitnessFinder* finder = &main_;
    std::optional<logic::Witness> fault = found.fault;
    const bool is_by_z3 = call.engine != Engine::Explicit;
    const bool is_worth_it =
        found.limit == Limit::None || (found.limit != Limit::Cancelled && (is_by_z3 || conjecture_.is_trial));
    const bool is_needed = !problem.speaks_of_fault() || (found.limit == Limit::None && !found.witness);
    if (!fault && problem.may_fault && !found.has_seen_all_faults && is_needed && is_worth_it) {
      // The invariants that have just been proved strengthen the induction.
      const bool has_lemma = is_by_z3 && outcome.verdict == Verdict::Holds && !conjecture_.is_existential;
      finder = has_lemma ? &for_fault_with_lemma_ : &for_fault_;
      if (call.engine == Engine::Bmc && found.limit == Limit::None) call.engine = Engine::Induction;
      // The verdict is unknown anyway. A fault would only give a better reason, so a quick check is enough.
      if (found.limit != Limit::None) call.effort = std::min(call.effort, Effort::Trial);
      const Finding more = finder->find(call);
      fault = more.witness;
      outcome.rests_on_reals = outcome.rests_on_reals || more.rests_on_reals;
      if (more.limit != Limit::None && (found.limit == Limit::None || more.limit == Limit::Cancelled)) {
        outcome.shortfall = outcome.verdict == Verdict::Holds ? Shortfall::Faults : Shortfall::None;
        outcome.verdict = Verdict::Unknown;
        outcome.limit = more.limit;
      }
      if (more.unbounded && conjecture_.engine == Engine::Explicit)
        fail(outcome, explore::describe_unbounded(finder->problem(), *more.unbounded));
    }
    if (!fault || outcome.is_pending()) return;
    outcome.verdict = Verdict::Unknown;
    outcome.limit = Limit::None;
    outcome.hitch = Hitch::Fault;
    show(*finder, *fault, outcome);
  }

  /// Checks whether some run satisfies the hypothesis.
  Outcome find_run(const EngineCall& call) {
    const bool is_explicit = call.engine == Engine::Explicit;
    const auto has_endless_run = [&] {
      const logic::Problem& any_run = for_any_run_.problem();
      return any_run.tableau.may_need_loop() && call.roots.shares == 1 &&
             (for_any_run_.sample(call) || has_steady_run(conjecture_, any_run, call));
    };
    // Z3 is slow to find a lasso, so the heuristics come before it. They come after the explicit engine.
    if (!is_explicit && has_endless_run()) return {.verdict = Verdict::Holds, .engine = call.engine};
    const Finding found = for_any_run_.find(call);
    Outcome outcome{.engine = call.engine, .coverage = found.coverage};
    // The engines treat an undefined condition as true, so the witness must be replayed.
    const std::optional<Run> run =
        found.witness ? std::optional(for_any_run_.replay(*found.witness)) : std::nullopt;
    const bool is_open = found.witness ? !run->is_witness() : found.limit != Limit::None;
    if (is_open ? is_explicit && has_endless_run() : run.has_value()) {
      outcome.verdict = Verdict::Holds;
    } else if (run) {
      const std::optional<Diagnostic> undefined = run->find_undefined();
      ensure(undefined || run->fault(), "a run that meets the assumptions does not replay");
      fail(outcome, undefined ? *undefined : *run->fault());
    } else if (found.limit == Limit::None) {
      outcome.verdict = Verdict::Violated;
      outcome.rests_on_reals = found.rests_on_reals;
    } else {
      outcome.limit = found.limit;
    }
    return outcome;
  }

  /// A statement about all runs is vacuous unless some run satisfies the hypothesis.
  void look_for_run(const EngineCall& call, Outcome& outcome) {
    const logic::Problem& problem = main_.problem();
    const bool is_explicit = call.engine == Engine::Explicit;
    const bool has_start = is_explicit ? outcome.coverage.initial_states > 0
                                       : conjecture_.pinned.empty() &&
                                             conjecture_.hypothesis.is_trivial(problem.model.expressions);
    const auto may_fail = [&](ir::ExprId condition) {
      return problem.model.expressions[condition].range.may_fail;
    };
    if (has_start && !problem.hypothesis->is_temporal &&
        std::ranges::none_of(conditions_in(problem.hypothesis), may_fail))
      return;
    const Outcome run = has_start || !is_explicit ? find_run(call) : Outcome{Verdict::Violated};
    if (run.verdict == Verdict::Holds) return;
    if (run.hitch == Hitch::Error) {
      outcome = run;
      return;
    }
    if (run.verdict == Verdict::Violated) outcome.hitch = Hitch::Vacuous;
    if (run.verdict == Verdict::Unknown && outcome.verdict == Verdict::Holds)
      outcome.shortfall = Shortfall::Run;
    outcome.verdict = Verdict::Unknown;
    outcome.limit = run.limit;
  }

  void look_for_trigger(EngineCall call, Outcome& outcome) {
    if (call.engine != Engine::Explicit) {
      call.engine = Engine::Induction;
      call.effort = Effort::Brief;
    }
    const bool is_seen = call.roots.shares == 1 && for_trigger_.sample(call);
    const Finding found = is_seen ? Finding{} : for_trigger_.find(call);
    if (is_seen || found.witness || found.limit == Limit::None)
      outcome.is_triggered = is_seen || found.witness;
    if (found.limit == Limit::Cancelled)
      outcome = {.limit = Limit::Cancelled, .engine = outcome.engine, .coverage = outcome.coverage};
  }

  /// If even one initial state runs out of memory, splitting would only repeat the failure many times.
  bool does_one_root_fit(const EngineCall& call, const Outcome& outcome) {
    if (call.roots.is_only_first || outcome.coverage.initial_states < 2 || call.roots.shares >= most_shares)
      return false;
    logic::Roots first = call.roots;
    first.is_only_first = true;
    EngineCall quiet{call.engine, first, call.budget, call.team, call.arithmetic, call.effort};
    quiet.budget.report = [](const logic::Coverage&) {};
    return decide(quiet).limit != Limit::Memory;
  }

  static constexpr std::uint64_t most_shares = 1U << 14U;

  Conjecture conjecture_;
  WitnessFinder main_{conjecture_, [this] { return conjecture_.problem(); }};
  WitnessFinder for_fault_{conjecture_, [this] { return fault_problem(conjecture_.hypothesis); }};
  WitnessFinder for_fault_with_lemma_{conjecture_, [this] { return fault_problem(lemma()); }};
  WitnessFinder for_any_run_{conjecture_, [this] {
                               const auto anything = [](ir::Model& model) {
                                 return logic::atom(model.expressions.boolean(true));
                               };
                               return problem_for(conjecture_.hypothesis, anything, conjecture_.hypothesis);
                             }};
  WitnessFinder for_trigger_{
      conjecture_, [this] {
        const auto is_triggered = [&](ir::Model& model) {
          ir::ExprPool& pool = model.expressions;
          return eventually(pool, logic::atom(pool.both(ir::Definedness(pool).of(*conjecture_.trigger),
                                                        *conjecture_.trigger)));
        };
        return problem_for(conjecture_.hypothesis, is_triggered, conjecture_.property);
      }};
  std::vector<Engine> engines_;
};

}  // namespace

std::unique_ptr<Task> make_verifier(Conjecture conjecture) {
  return std::make_unique<Verifier>(std::move(conjecture));
}

}  // namespace assay::verify
