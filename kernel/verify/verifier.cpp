#include "kernel/verify/verifier.h"

#include <array>
#include <mutex>

#include "kernel/base/errors.h"
#include "kernel/explore/finiteness.h"
#include "kernel/explore/search.h"
#include "kernel/ir/effects.h"
#include "kernel/ir/scripting.h"
#include "kernel/smt/smt.h"
#include "kernel/verify/run.h"

namespace assay::verify {
namespace {

using logic::Clause;
using logic::Finding;

// How many ways there are to start, or to make one step. Past the first of each pair Z3 is asked first, and
// past the second, only Z3.
constexpr double many_starts = 1e8, hopeless_starts = 1e30;
constexpr double many_steps = 1e5, hopeless_steps = 1e9;

struct Errand {
  Engine engine;
  const logic::Roots& roots;
  logic::Budget budget;
  ThreadTeam* team;
};

/// A problem and its machine, each made when it is first needed.
class Search {
 public:
  Search(const Conjecture& conjecture, std::function<logic::Problem()> make)
      : conjecture_(conjecture), make_(std::move(make)) {}

  const logic::Problem& problem() {
    const std::scoped_lock lock(mutex_);
    return problem_ ? *problem_ : problem_.emplace(make_());
  }

  const explore::Machine& machine() {
    const logic::Problem& made = problem();
    const std::scoped_lock lock(mutex_);
    return machine_ ? *machine_ : machine_.emplace(made, conjecture_.pinned);
  }

  Run replay(const logic::Witness& witness) { return {*conjecture_.model, problem(), witness}; }

  Finding find(const Errand& errand) {
    if (errand.engine == Engine::Explicit)
      return explore::search(problem(), machine(), {errand.roots, errand.budget, errand.team});
    smt::Inquiry inquiry{problem(),
                         errand.budget,
                         {},
                         errand.engine == Engine::Induction,
                         [&](const logic::Witness& witness) {
                           const Run run = replay(witness);
                           return run.is_witness() || run.find_undefined();
                         },
                         [&](const logic::Witness& witness) { return replay(witness).fault().has_value(); }};
    for (std::size_t i = 0; i < conjecture_.pinned.size(); ++i)
      inquiry.pins.emplace_back(conjecture_.pinned[i], errand.roots.values[i]);
    return smt::search(inquiry);
  }

 private:
  const Conjecture& conjecture_;
  std::function<logic::Problem()> make_;
  std::mutex mutex_;
  std::optional<logic::Problem> problem_;
  std::optional<explore::Machine> machine_;
};

void fail(Outcome& outcome, const Diagnostic& error) {
  outcome.verdict = Verdict::Unknown;
  outcome.limit = Limit::None;
  outcome.hitch = Hitch::Error;
  outcome.remark = render(error);
}

class Verifier final : public Task {
 public:
  explicit Verifier(Conjecture conjecture) : conjecture_(std::move(conjecture)) {
    const logic::Problem& problem = main_.problem();
    const bool is_by_z3 = conjecture_.engine == Engine::Bmc || conjecture_.engine == Engine::Induction;
    const std::optional<Diagnostic> infinity = is_by_z3 ? std::nullopt : explore::find_infinity(problem);
    if (conjecture_.engine == Engine::Explicit && infinity) throw InputError({*infinity});
    engines_ = {conjecture_.engine};
    if (conjecture_.engine != Engine::Auto) return;
    double starts = freedom_of(problem.model, problem.start()).outcomes;
    for (const ir::VarId id : conjecture_.pinned)
      starts /= problem.model[id].range.high - problem.model[id].range.low + 1;
    const double steps = conjecture_.model->script ? freedom_of(problem.model, problem.step()).outcomes : 1;
    engines_ = {Engine::Explicit, Engine::Induction};
    if (starts > many_starts || steps > many_steps) engines_ = {Engine::Induction, Engine::Explicit};
    if (infinity || starts > hopeless_starts || steps > hopeless_steps) engines_ = {Engine::Induction};
  }

  void prepare() override {
    if (engines_.front() == Engine::Explicit) main_.machine();
  }

  Outcome perform(const Part& part, const logic::Budget& granted, ThreadTeam* team) override {
    logic::Budget budget = granted;
    if (conjecture_.depth) budget.depth = conjecture_.depth;
    // Only the explicit engine splits a leaf, and only it knows the shares.
    if (part.roots.shares > 1) return decide({Engine::Explicit, part.roots, budget, team});
    Outcome outcome = decide({engines_.front(), part.roots, budget, team});
    const bool is_unfit = outcome.engine == Engine::Explicit
                              ? outcome.limit == Limit::Unbounded
                              : outcome.limit != Limit::None && !outcome.is_pending();
    return is_unfit && engines_.size() > 1 ? decide({engines_.back(), part.roots, budget, team}) : outcome;
  }

 private:
  /// With a goal on the model's own fault, which a model with moves gets only with its script.
  logic::Problem problem_for(const Clause& hypothesis, bool seeks_fault) {
    ir::Model model = main_.problem().model;
    ir::ExprPool& pool = model.expressions;
    const logic::Formula goal = seeks_fault ? eventually(pool, logic::atom(model.read(model.script->fault)))
                                            : logic::atom(pool.boolean(true));
    return {std::move(model), hypothesis, Clause::from(goal, "", {&hypothesis, 1})};
  }

  Outcome decide(const Errand& errand) {
    const Finding found = main_.find(errand);
    Outcome outcome{.limit = found.limit,
                    .engine = errand.engine,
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
    if (conjecture_.is_wary && outcome.hitch == Hitch::None) look_for_fault(found, errand, outcome);
    if (conjecture_.is_wary && outcome.verdict != Verdict::Unknown && !found.witness)
      look_for_run(errand, outcome);
    outcome.is_splittable = outcome.limit == Limit::Memory && errand.engine == Engine::Explicit &&
                            does_one_root_fit(errand, outcome);
    return outcome;
  }

  void show(Search& search, const logic::Witness& witness, Outcome& outcome) const {
    const Run run = search.replay(witness);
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

  void look_for_fault(const Finding& found, Errand errand, Outcome& outcome) {
    const logic::Problem& problem = main_.problem();
    Search* search = &main_;
    std::optional<logic::Witness> fault = found.fault;
    const bool is_worth_it =
        found.limit == Limit::None || (found.limit == Limit::Depth && errand.engine != Engine::Explicit);
    const bool is_needed = !problem.speaks_of_fault() || (found.limit == Limit::None && !found.witness);
    if (!fault && problem.may_fault && !found.has_seen_all_faults && is_needed && is_worth_it) {
      // What has been proved is a lemma for the induction.
      const bool has_lemma = errand.engine != Engine::Explicit && outcome.verdict == Verdict::Holds &&
                             !conjecture_.is_existential;
      search = has_lemma ? &for_fault_with_lemma_ : &for_fault_;
      if (errand.engine == Engine::Bmc && found.limit == Limit::None) errand.engine = Engine::Induction;
      const Finding more = search->find(errand);
      fault = more.witness;
      outcome.rests_on_reals = outcome.rests_on_reals || more.rests_on_reals;
      if (more.limit != Limit::None && found.limit == Limit::None) {
        outcome.is_short_of_faults = outcome.verdict == Verdict::Holds;
        outcome.verdict = Verdict::Unknown;
        outcome.limit = more.limit;
      }
      if (more.unbounded && conjecture_.engine == Engine::Explicit)
        fail(outcome, explore::describe_unbounded(search->problem(), *more.unbounded));
    }
    if (!fault || outcome.is_pending()) return;
    outcome.verdict = Verdict::Unknown;
    outcome.limit = Limit::None;
    outcome.hitch = Hitch::Fault;
    show(*search, *fault, outcome);
  }

  void look_for_run(const Errand& errand, Outcome& outcome) {
    const logic::Problem& problem = main_.problem();
    const bool is_explicit = errand.engine == Engine::Explicit;
    bool is_vacuous = is_explicit && outcome.coverage.initial_states == 0;
    const bool may_be = is_explicit ? problem.hypothesis->is_temporal
                                    : !conjecture_.pinned.empty() ||
                                          !conjecture_.hypothesis.is_trivial(problem.model.expressions);
    if (!is_vacuous && may_be) {
      const Finding example = for_any_run_.find(errand);
      is_vacuous = !example.witness && example.limit == Limit::None;
      if (example.limit == Limit::Memory || example.limit == Limit::Spurious) {
        outcome.verdict = Verdict::Unknown;
        outcome.limit = example.limit;
      } else if (example.limit != Limit::None) {
        outcome.remark = "no endless run was found that meets the assumptions";
      }
    }
    if (!is_vacuous) return;
    outcome.verdict = Verdict::Unknown;
    outcome.hitch = Hitch::Vacuous;
  }

  /// If not, splitting would only repeat the failure many times over.
  bool does_one_root_fit(Errand errand, const Outcome& outcome) {
    if (errand.roots.is_only_first || outcome.coverage.initial_states < 2 ||
        errand.roots.shares >= most_shares)
      return false;
    logic::Roots first = errand.roots;
    first.is_only_first = true;
    errand.budget.report = [](const logic::Coverage&) {};
    return decide({errand.engine, first, errand.budget, errand.team}).limit != Limit::Memory;
  }

  static constexpr std::uint64_t most_shares = 1U << 14U;

  Conjecture conjecture_;
  std::vector<Engine> engines_;  // The second is for when the first turns out not to fit.
  Search main_{conjecture_, [this] { return conjecture_.problem(); }};
  Search for_fault_{conjecture_, [this] { return problem_for(conjecture_.hypothesis, true); }};
  Search for_fault_with_lemma_{
      conjecture_, [this] {
        const Clause& property = conjecture_.property;
        const ir::ExprPool& pool = conjecture_.model->expressions;
        logic::Formula known = conjecture_.hypothesis.formula;
        for (const logic::Formula& conjunct : conjuncts_of(property.formula)) {
          if (const auto body = body_of_always(pool, conjunct); body && !(*body)->is_temporal)
            known = known && conjunct;
        }
        return problem_for(Clause::from(known, "", std::array{conjecture_.hypothesis, property}), true);
      }};
  Search for_any_run_{conjecture_, [this] { return problem_for(conjecture_.hypothesis, false); }};
};

}  // namespace

logic::Problem Conjecture::problem() const {
  ir::Model searched = *model;
  if (fault && !searched.script) {
    script_moves(searched);
    searched.script->fault = *fault;
  }
  return {std::move(searched), hypothesis, is_existential ? property : property.negation(), origin};
}

std::unique_ptr<Task> make_verifier(Conjecture conjecture) {
  return std::make_unique<Verifier>(std::move(conjecture));
}

}  // namespace assay::verify
