// SMT queries about all states within the variables' ranges, whether they are reachable or not. They decide
// the conditions under which the rules of `assay argue` may be applied. smt.h declares and describes them.
//
// A *draw* is one random value that the model takes. A *fault* is a run-time error of the model, which ends
// the run. A variable is *carried* if a later step may read it.

#include <algorithm>
#include <unordered_set>

#include "kernel/ir/interval_evaluator.h"
#include "kernel/smt/invariant_ranges.h"
#include "kernel/smt/smt.h"
#include "kernel/smt/unrolling.h"

namespace assay::smt {
namespace {

constexpr std::size_t max_letters = 1U << 12U;

/// Returns all *letters*: the combinations of truth values that the conditions can have while the query
/// holds. After each solution, a blocking clause excludes its letter.
std::vector<std::vector<bool>> enumerate_letters(z3::expr query, const std::vector<z3::expr>& conditions,
                                                 FloatingPointSolver& solver) {
  std::vector<std::vector<bool>> letters;
  while (std::optional<TermValuation> solution = solver.solve(query)) {
    if (letters.size() == max_letters) throw SolverGaveUp{logic::SearchLimit::Solver};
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
bool rounds_a_draw(const z3::expr& formula, const z3::expr_vector& draws, const RealEncoder& reals) {
  const auto has_subterm = [](const z3::expr& root, const auto& is_sought) {
    std::unordered_set<unsigned> seen;
    for (std::vector pending{root}; !pending.empty();) {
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
    const RealEncoder::AbstractedTerm* abstracted = reals.find_abstracted(term);
    return abstracted != nullptr && abstracted->kind != RealEncoder::AbstractedTerm::Kind::Variable &&
           has_subterm(abstracted->exact, [&](const z3::expr& part) { return drawn.contains(part.id()); });
  });
}

}  // namespace

FeasibleLetters find_letters(const logic::SearchProblem& problem, logic::Arithmetic arithmetic,
                             const logic::SearchBudget& budget) {
  FeasibleLetters letters;
  run_in_session(budget, arithmetic, letters.result, [&](Z3Session& session) {
    const ir::Model& model = problem.model;
    FloatingPointSolver solver(session, std::nullopt);
    Unrolling run(solver, problem, declared_ranges(model));
    SymbolicValues values = run[0].values;
    // The inferred ranges hold only in states without a fault.
    const z3::expr is_fault = session.fresh_bool();
    rebind(values[index(model.script().fault)], is_fault);
    const std::vector<ir::Range> ranges = invariant_ranges(session, problem);
    for (const ir::VarId id : problem.observed) {
      if (model[id].type == ir::Type::Real)
        solver.add(either(is_fault, solver.is_within(values[index(id)], ir::Type::Real, ranges[index(id)])));
    }
    std::vector<z3::expr> conditions;
    for (const ir::ExprId condition : problem.tableau.conditions())
      conditions.push_back(run.evaluate(condition, values));
    letters.initial = enumerate_letters(run.evaluate(problem.initial_constraint, values), conditions, solver);
    letters.all = enumerate_letters(session.context().bool_val(true), conditions, solver);
    letters.may_be_spurious = solver.has_given_up_refining();
  });
  return letters;
}

/// Solves: there is a state `end` that satisfies the condition, such that for all values of the draws that
/// compute state 0, the initial state `start` differs from it. Z3's tactic "qe2" eliminates that quantifier.
logic::SearchResult find_non_initial_state(const logic::SearchProblem& problem, ir::ExprId condition,
                                           logic::Arithmetic arithmetic, const logic::SearchBudget& budget) {
  logic::SearchResult found;
  run_in_session(budget, arithmetic, found, [&](Z3Session& session) {
    FloatingPointSolver solver(session, std::nullopt);
    Unrolling end(solver, problem, invariant_ranges(session, problem));
    Unrolling start(solver, problem, true);
    solver.add(end.evaluate(problem.initial_constraint, end[0].values) &&
               end.evaluate(condition, end[0].values));
    const Unrolling::UnrolledState& first = start[0];
    // The matching initial state reuses the end state's terms for the carried variables, where the two must
    // agree. So both have the same rounding errors.
    SymbolicValues matching_values = first.values;
    for (const ir::VarId id : problem.carried) rebind(matching_values[index(id)], end[0].values[index(id)]);
    const z3::expr is_match = first.draw_constraints && !first.is_fault &&
                              start.evaluate(problem.initial_constraint, matching_values) &&
                              start.are_equal(first, end[0]);
    z3::expr_vector draws(session.context());
    for (const SymbolicState::SymbolicDraw& draw : first.draws) draws.push_back(draw.value);
    if (session.uses_floating_point() && rounds_a_draw(is_match, draws, solver.reals()))
      throw SolverGaveUp{logic::SearchLimit::Solver};
    z3::goal no_match(session.context());
    no_match.add(draws.empty() ? !is_match : forall(draws, !is_match));
    const z3::tactic eliminate =
        z3::tactic(session.context(), "simplify") & z3::tactic(session.context(), "qe2");
    solver.add(eliminate(no_match)[0].as_expr());
    std::optional<TermValuation> solution = solver.solve(session.context().bool_val(true));
    if (solver.has_given_up_refining()) throw SolverGaveUp{logic::SearchLimit::Spurious};
    if (solution) found.witness = end.read_witness(*solution, 0);
  });
  return found;
}

}  // namespace assay::smt
