#include "kernel/verify/side_conditions.h"

#include <algorithm>

#include "kernel/explore/finiteness.h"
#include "kernel/explore/inclusion.h"
#include "kernel/explore/obligations.h"
#include "kernel/ir/definedness.h"
#include "kernel/smt/smt.h"
#include "kernel/verify/run.h"

namespace assay::verify {
namespace {

/// Converts the result of a search for a counterexample to the side condition.
Outcome outcome_of(const logic::Finding& found, Engine engine, const ir::Model& model,
                   const logic::Problem& problem) {
  Outcome outcome{.limit = found.limit,
                  .engine = engine,
                  .coverage = found.coverage,
                  .rests_on_reals = found.rests_on_reals};
  if (found.limit == Limit::None) outcome.verdict = found.witness ? Verdict::Violated : Verdict::Holds;
  if (found.witness) outcome.story = Run(model, problem, *found.witness).story();
  return outcome;
}

class Entailment final : public Task {
 public:
  explicit Entailment(const Conjecture& conjecture)
      : problem_(conjecture.problem()), arithmetic_(conjecture.arithmetic) {}

  Outcome perform(const Part&, const logic::Budget& budget, ThreadTeam*) override try {
    const smt::Letters letters = smt::find_letters(problem_, arithmetic_, budget);
    Outcome outcome = outcome_of(letters.effort, Engine::Bmc, problem_.model, problem_);
    explore::Meter meter(budget.memory);
    if (outcome.verdict == Verdict::Holds &&
        is_satisfiable(problem_.tableau, letters.admitted, letters.all, meter))
      outcome.verdict = Verdict::Violated;
    if (outcome.verdict == Verdict::Violated && letters.may_be_too_many)
      return {.limit = Limit::Spurious, .engine = Engine::Bmc};
    return outcome;
  } catch (const std::bad_alloc&) {
    return {.limit = Limit::Memory, .engine = Engine::Bmc};
  }

 private:
  logic::Problem problem_;
  logic::Arithmetic arithmetic_;
};

class RestartCheck final : public Task {
 public:
  RestartCheck(const Conjecture& conjecture, ir::ExprId condition)
      : model_(conjecture.model),
        problem_(conjecture.problem()),
        condition_(condition),
        arithmetic_(conjecture.arithmetic) {
    problem_.origin = logic::Origin::Anywhere;
  }

  Outcome perform(const Part&, const logic::Budget& budget, ThreadTeam*) override {
    return outcome_of(smt::find_false_start(problem_, condition_, arithmetic_, budget), Engine::Bmc, *model_,
                      problem_);
  }

 private:
  SharedModel model_;
  logic::Problem problem_;
  ir::ExprId condition_;
  logic::Arithmetic arithmetic_;
};

class Inclusion final : public Task {
 public:
  Inclusion(View concrete, const View& abstract)
      : model_(std::move(concrete.model)),
        concrete_(*model_, concrete),
        abstract_(*abstract.model, abstract) {
    for (std::size_t i = 0; i < concrete_.sights.size(); ++i) {
      ir::Range& a = concrete_.sights[i].range;
      ir::Range& b = abstract_.sights[i].range;
      a = b = {std::min(a.low, b.low), std::max(a.high, b.high)};
    }
  }

  void prepare() override {
    for (Side* side : {&concrete_, &abstract_}) {
      if (!side->machine) side->machine.emplace(side->slice.problem, side->sights, std::vector<ir::VarId>{});
    }
  }

  Outcome perform(const Part& part, const logic::Budget& budget, ThreadTeam* team) override {
    logic::Finding found = search_beyond(*concrete_.machine, *abstract_.machine, {part.roots, budget, team});
    if (found.witness)
      found.witness =
          with_dropped_draws(*model_, concrete_.problem, concrete_.slice.dropped_draws, *found.witness);
    return outcome_of(found, Engine::Explicit, *model_, concrete_.problem);
  }

 private:
  struct Side {
    Side(const ir::Model& model, const View& view)
        : problem(model, view.hypothesis, view.formula),
          slice(explore::part_to_search(problem, view.variables)) {
      if (std::optional<Diagnostic> infinity = explore::find_infinity(slice.problem)) {
        infinity->hint = "leave out `observe`, and give a justification";
        throw InputError({*infinity});
      }
      ir::Model& scripted = slice.problem.model;
      ir::ExprPool& pool = scripted.expressions;
      sights.push_back({scripted.read(scripted.script->fault), {0, 1}});
      for (const ir::VarId id : view.variables) sights.push_back({scripted.read(id), scripted[id].range});
      for (const ir::ExprId condition : conditions_in(view.formula.formula)) {
        sights.push_back({may_hold(pool, condition), {0, 1}});
        sights.push_back({ir::Definedness(pool).of(condition), {0, 1}});
      }
    }

    logic::Problem problem;
    logic::Slice slice;
    std::vector<explore::Sight> sights;
    std::optional<explore::Machine> machine;
  };

  SharedModel model_;
  Side concrete_, abstract_;
};

}  // namespace

std::unique_ptr<Task> make_entailment(const Conjecture& conjecture) {
  return std::make_unique<Entailment>(conjecture);
}

std::unique_ptr<Task> make_restart_check(const Conjecture& conjecture, ir::ExprId condition) {
  return std::make_unique<RestartCheck>(conjecture, condition);
}

std::unique_ptr<Task> make_inclusion(View concrete, const View& abstract) {
  return std::make_unique<Inclusion>(std::move(concrete), abstract);
}

bool have_one_shape(const logic::Formula& a, const logic::Formula& b) {
  return a->kind == b->kind && a->window.earliest == b->window.earliest &&
         a->window.latest == b->window.latest && std::ranges::equal(a->operands, b->operands, have_one_shape);
}

std::vector<ir::ExprId> conditions_in(const logic::Formula& formula) {
  std::vector<ir::ExprId> conditions;
  if (formula->operands.empty()) conditions.push_back(formula->condition);
  for (const logic::Formula& operand : formula->operands)
    std::ranges::copy(conditions_in(operand), std::back_inserter(conditions));
  return conditions;
}

}  // namespace assay::verify
