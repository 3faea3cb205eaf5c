#include "kernel/verify/witness_finder.h"

#include <algorithm>

#include "kernel/ir/effects.h"
#include "kernel/smt/smt.h"
#include "kernel/statespace/ltl/product_search.h"
#include "kernel/statespace/successors/finiteness.h"
#include "kernel/verify/falsifier.h"

namespace assay::verify {
namespace {

using Effort = EngineCall::Effort;
using logic::SearchResult;

// Budgets in interpreter operations, for about 20 ms and about half a second.
constexpr double short_falsification_work = 2e6, long_falsification_work = 5e7;
// The limits of a search whose effort is not Full. The solver's effort is roughly in seconds.
constexpr double brief_solver_effort = 1.5;
constexpr std::uint64_t brief_memory = std::uint64_t{64} << 20U, brief_transitions = 10'000'000;

/// A search in floating point goes this many steps deeper than the proof with exact reals needed.
constexpr std::uint64_t extra_depth_with_rounding = 3;

bool is_inconclusive(const SearchResult& found) {
  return !found.witness && found.limit != SearchLimit::None && found.limit != SearchLimit::Cancelled;
}

}  // namespace

const logic::SearchProblem& WitnessFinder::problem() {
  const std::scoped_lock lock(mutex_);
  return problem_ ? *problem_ : problem_.emplace(make_());
}

const logic::SlicedProblem& WitnessFinder::slice() {
  const logic::SearchProblem& whole = problem();
  const std::scoped_lock lock(mutex_);
  return slice_ ? *slice_ : slice_.emplace(statespace::slice_for_search(whole, query_.fixed_variables));
}

const statespace::NextStateGenerator& WitnessFinder::generator() {
  const logic::SearchProblem& searched = slice().problem;
  const std::scoped_lock lock(mutex_);
  return generator_ ? *generator_ : generator_.emplace(searched, query_.fixed_variables);
}

bool WitnessFinder::step_has_loop() {
  const logic::Tableau& tableau = problem().tableau;
  if (tableau[tableau.goal()].lookahead + tableau[tableau.hypothesis()].lookahead == 0) return false;
  bool has_loop = false;
  for_each_reachable_statement(problem().model, problem().step(), [&](const ir::Statement& statement) {
    has_loop = has_loop || std::holds_alternative<ir::While>(statement.node);
  });
  return has_loop;
}

SearchResult WitnessFinder::find(const EngineCall& call) {
  const bool is_explicit = call.engine == EngineKind::Explicit;
  // A floating-point run is no evidence about exact reals.
  const bool is_in_floats = call.arithmetic == logic::Arithmetic::Float;
  const bool can_sample = is_in_floats && problem().origin == logic::SearchOrigin::Initial;
  const bool must_round = is_in_floats && !is_explicit && problem().uses_rounding;
  // Z3 is slow with rounding, so the falsifier gets the first try.
  if (can_sample && must_round) {
    if (std::optional<logic::Witness> witness = sample(call)) return shorten(call, std::move(*witness));
  }
  const auto ask_engine = [&] {
    if (is_explicit) return explore(call);
    if (step_has_loop()) return SearchResult{.limit = SearchLimit::Solver};
    return must_round && call.effort == Effort::Full ? run_z3_in_both_arithmetics(call) : run_z3(call);
  };
  SearchResult found = ask_engine();
  if (!can_sample || !is_inconclusive(found) || call.effort == Effort::Brief ||
      (is_explicit && call.effort == Effort::Full))
    return found;
  // The engine gave up, so the falsifier gets a longer try.
  found.witness =
      Falsifier(*query_.model, problem(), call.budget).find(fixed_values_of(call), long_falsification_work);
  if (call.budget.is_cancelled()) found.limit = SearchLimit::Cancelled;
  if (found.witness) found.limit = SearchLimit::None;
  return found;
}

/// Tries exact reals first, because they are faster. They often give a witness that replays. If they give a
/// proof, its depth shows how deep it is worth searching in floating point.
SearchResult WitnessFinder::run_z3_in_both_arithmetics(EngineCall call) {
  EngineCall with_reals = call;
  with_reals.arithmetic = logic::Arithmetic::Real;
  with_reals.effort = Effort::Brief;
  SearchResult exact = run_z3(with_reals);
  if (exact.witness) return shorten(call, std::move(*exact.witness));
  const bool is_proved = exact.limit == SearchLimit::None;
  if (is_proved && !call.budget.depth) call.budget.depth = exact.statistics.depth + extra_depth_with_rounding;
  SearchResult found = run_z3(call);
  if (is_proved && is_inconclusive(found) && found.limit != SearchLimit::Memory)
    found.limit = SearchLimit::Rounding;
  return found;
}

std::optional<logic::Witness> WitnessFinder::sample(const EngineCall& call) {
  if (call.arithmetic == logic::Arithmetic::Real && problem().uses_rounding) return std::nullopt;
  return Falsifier(*query_.model, problem(), call.budget)
      .find(fixed_values_of(call), short_falsification_work);
}

std::vector<std::pair<ir::VarId, ir::Value>> WitnessFinder::fixed_values_of(const EngineCall& call) const {
  std::vector<std::pair<ir::VarId, ir::Value>> fixed_values;
  fixed_values.reserve(query_.fixed_variables.size());
  for (std::size_t i = 0; i < query_.fixed_variables.size(); ++i)
    fixed_values.emplace_back(query_.fixed_variables[i], call.initial_filter.fixed_values[i]);
  return fixed_values;
}

SearchResult WitnessFinder::explore(const EngineCall& call) {
  logic::SearchBudget budget = call.budget;
  std::atomic<bool> is_spent{false};
  if (call.effort != Effort::Full) {
    budget.memory = std::min(budget.memory, brief_memory);
    budget.cancelled = &is_spent;
    budget.report_progress = [&](const logic::SearchStatistics& statistics) {
      // One BFS level costs about as much as a hundred transitions.
      const std::uint64_t work = statistics.initial_states + statistics.transitions + 100 * statistics.depth;
      is_spent = work > brief_transitions || call.budget.is_cancelled();
    };
  }
  SearchResult found = statespace::search(
      slice().problem, generator(),
      {call.initial_filter, budget, call.effort == Effort::Full ? call.resources : nullptr, name_});
  if (found.limit == SearchLimit::Cancelled && is_spent && !call.budget.is_cancelled())
    found.limit = SearchLimit::Depth;
  for (std::optional<logic::Witness>* witness : {&found.witness, &found.fault}) {
    if (*witness) *witness = with_dropped_draws(*query_.model, problem(), slice().dropped_draws, **witness);
  }
  return found;
}

SearchResult WitnessFinder::run_z3(const EngineCall& call) {
  return smt::search({problem(), call.budget, fixed_values_of(call), call.engine == EngineKind::Induction,
                      call.arithmetic,
                      call.effort == Effort::Full ? std::nullopt : std::optional(brief_solver_effort),
                      [&](const logic::Witness& witness) {
                        const ReplayedRun run = replay(witness);
                        return run.is_witness() || run.find_undefined();
                      },
                      [&](const logic::Witness& witness) { return replay(witness).fault().has_value(); }});
}

SearchResult WitnessFinder::shorten(const EngineCall& call, logic::Witness witness) {
  SearchResult found;
  if (witness.steps.size() > 1 && call.effort != Effort::Brief && !step_has_loop()) {
    EngineCall shorter = call;
    shorter.engine = EngineKind::Bmc;
    shorter.effort = Effort::Brief;
    shorter.budget.depth = std::min(witness.steps.size() - 2, smt::default_depth);
    found = run_z3(shorter);
  }
  if (!found.witness) found.witness = std::move(witness);
  found.limit = SearchLimit::None;
  return found;
}

}  // namespace assay::verify
