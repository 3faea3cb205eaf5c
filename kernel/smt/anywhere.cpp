#include <algorithm>
#include <unordered_set>

#include "kernel/ir/real_bounds.h"
#include "kernel/smt/invariant_ranges.h"
#include "kernel/smt/smt.h"
#include "kernel/smt/unrolling.h"

// SMT queries about all states within the variables' ranges, whether they are reachable or not.
namespace assay::smt {
namespace {

constexpr std::size_t most_letters = 1U << 12U;

std::vector<std::vector<bool>> letters_where(z3::expr query, const std::vector<z3::expr>& conditions,
                                             Solver& solver) {
  std::vector<std::vector<bool>> letters;
  while (std::optional<Valuation> solution = solver.solve(query)) {
    if (letters.size() == most_letters) throw GivenUp{logic::Limit::Solver};
    z3::expr differs = solver.context().bool_val(false);
    std::vector<bool>& letter = letters.emplace_back();
    for (const z3::expr& condition : conditions) {
      letter.push_back(solution->holds(condition));
      rebind(differs, either(differs, letter.back() ? !condition : condition));
    }
    rebind(query, both(query, differs));
  }
  return letters;
}

/// Whether the formula rounds a term that depends on the draws. The rounding error would then differ for each
/// value of the draws, so a constant outside their quantifier cannot represent it.
bool rounds_a_draw(const z3::expr& formula, const z3::expr_vector& draws, const Reals& reals) {
  const auto has_subterm = [](const z3::expr& whole, const auto& is_sought) {
    std::unordered_set<unsigned> seen;
    for (std::vector pending{whole}; !pending.empty();) {
      const z3::expr term = pending.back();
      pending.pop_back();
      if (!seen.insert(term.id()).second) continue;
      if (is_sought(term)) return true;
      std::ranges::copy(arguments_of(term), std::back_inserter(pending));
    }
    return false;
  };
  std::unordered_set<unsigned> drawn;
  for (const z3::expr& draw : draws) drawn.insert(draw.id());
  return has_subterm(formula, [&](const z3::expr& term) {
    const Reals::Unknown* unknown = reals.unknown_of(term);
    return unknown != nullptr && unknown->kind != Reals::Unknown::Kind::Variable &&
           has_subterm(unknown->exact, [&](const z3::expr& part) { return drawn.contains(part.id()); });
  });
}

}  // namespace

Letters find_letters(const logic::Problem& problem, logic::Arithmetic arithmetic,
                     const logic::Budget& budget) {
  Letters letters;
  attempt(budget, arithmetic, letters.effort, [&](Session& session) {
    const ir::Model& model = problem.model;
    Solver solver(session, std::nullopt);
    Unrolling run(solver, problem, declared_ranges(model));
    Values values = run[0].values;
    const z3::expr is_fault = session.fresh_truth();
    rebind(values[index(model.script->fault)], is_fault);
    const std::vector<ir::Range> ranges = invariant_ranges(session, problem);
    for (const ir::VarId id : problem.observed) {
      if (model[id].type == ir::Type::Real)
        solver.add(either(is_fault, solver.is_within(values[index(id)], ir::Type::Real, ranges[index(id)])));
    }
    std::vector<z3::expr> conditions;
    for (const ir::ExprId condition : problem.tableau.conditions())
      conditions.push_back(run.evaluate(condition, values));
    letters.admitted = letters_where(run.evaluate(problem.admits, values), conditions, solver);
    letters.all = letters_where(session.context().bool_val(true), conditions, solver);
    letters.may_be_too_many = solver.has_given_up_refining();
  });
  return letters;
}

logic::Finding find_false_start(const logic::Problem& problem, ir::ExprId condition,
                                logic::Arithmetic arithmetic, const logic::Budget& budget) {
  logic::Finding found;
  attempt(budget, arithmetic, found, [&](Session& session) {
    Solver solver(session, std::nullopt);
    Unrolling end(solver, problem, invariant_ranges(session, problem));
    Unrolling start(solver, problem, true);
    solver.add(end.evaluate(problem.admits, end[0].values) && end.evaluate(condition, end[0].values));
    const Unrolling::State& first = start[0];
    // The matching initial state reuses the end state's terms for the carried variables, where the two must
    // agree. So both have the same rounding errors.
    Values twin = first.values;
    for (const ir::VarId id : problem.carried) rebind(twin[index(id)], end[0].values[index(id)]);
    const z3::expr is_twin = first.are_possible && !first.is_fault && start.evaluate(problem.admits, twin) &&
                             start.are_alike(first, end[0]);
    z3::expr_vector draws(session.context());
    for (const Course::Draw& draw : first.draws) draws.push_back(draw.value);
    if (session.rounds() && rounds_a_draw(is_twin, draws, solver.reals()))
      throw GivenUp{logic::Limit::Solver};
    z3::goal no_twin(session.context());
    no_twin.add(draws.empty() ? !is_twin : forall(draws, !is_twin));
    const z3::tactic eliminate =
        z3::tactic(session.context(), "simplify") & z3::tactic(session.context(), "qe2");
    solver.add(eliminate(no_twin)[0].as_expr());
    std::optional<Valuation> solution = solver.solve(session.context().bool_val(true));
    if (solver.has_given_up_refining()) throw GivenUp{logic::Limit::Spurious};
    if (solution) found.witness = end.read_witness(*solution, 0);
  });
  return found;
}

}  // namespace assay::smt
