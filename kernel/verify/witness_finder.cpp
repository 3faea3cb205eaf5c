#include "kernel/verify/witness_finder.h"

#include <algorithm>

#include "kernel/explore/finiteness.h"
#include "kernel/explore/search.h"
#include "kernel/ir/effects.h"
#include "kernel/smt/smt.h"
#include "kernel/verify/falsifier.h"

namespace assay::verify {
namespace {

using Effort = EngineCall::Effort;
using logic::Finding;

// Budgets in interpreter operations, for about 20 ms and about half a second.
constexpr double few_runs = 2e6, many_runs = 5e7;
// The limits of a search whose effort is not Full.
constexpr double brief_solving = 1.5;
constexpr std::uint64_t brief_memory = std::uint64_t{64} << 20U, brief_transitions = 10'000'000;

constexpr std::uint64_t further_with_rounding = 3;  // A number of steps.

bool is_open(const Finding& found) {
  return !found.witness && found.limit != Limit::None && found.limit != Limit::Cancelled;
}

}  // namespace

const logic::Problem& WitnessFinder::problem() {
  const std::scoped_lock lock(mutex_);
  return problem_ ? *problem_ : problem_.emplace(make_());
}

const logic::Slice& WitnessFinder::slice() {
  const logic::Problem& whole = problem();
  const std::scoped_lock lock(mutex_);
  return slice_ ? *slice_ : slice_.emplace(explore::part_to_search(whole, conjecture_.pinned));
}

const explore::Machine& WitnessFinder::machine() {
  const logic::Problem& searched = slice().problem;
  const std::scoped_lock lock(mutex_);
  return machine_ ? *machine_ : machine_.emplace(searched, conjecture_.pinned);
}

bool WitnessFinder::steps_through_loop() {
  const logic::Tableau& tableau = problem().tableau;
  if (tableau[tableau.goal()].lookahead + tableau[tableau.hypothesis()].lookahead == 0) return false;
  bool has_loop = false;
  for_each_reachable(problem().model, problem().step(), [&](const ir::Statement& statement) {
    has_loop = has_loop || std::holds_alternative<ir::While>(statement.node);
  });
  return has_loop;
}

Finding WitnessFinder::find(const EngineCall& call) {
  const bool is_explicit = call.engine == Engine::Explicit;
  // A floating-point run is no evidence about exact reals.
  const bool is_in_floats = call.arithmetic == logic::Arithmetic::Float;
  const bool can_sample = is_in_floats && problem().origin == logic::Origin::Initial;
  const bool must_round = is_in_floats && !is_explicit && problem().rounds;
  if (can_sample && must_round) {
    if (std::optional<logic::Witness> witness = sample(call)) return shortened(call, std::move(*witness));
  }
  const auto ask_engine = [&] {
    if (is_explicit) return explore(call);
    if (steps_through_loop()) return Finding{.limit = Limit::Solver};
    return must_round && call.effort == Effort::Full ? ask_z3_in_both_arithmetics(call) : ask_z3(call);
  };
  Finding found = ask_engine();
  if (!can_sample || !is_open(found) || call.effort == Effort::Brief ||
      (is_explicit && call.effort == Effort::Full))
    return found;
  found.witness = Falsifier(*conjecture_.model, problem(), call.budget).find(pins_of(call), many_runs);
  if (call.budget.is_cancelled()) found.limit = Limit::Cancelled;
  if (found.witness) found.limit = Limit::None;
  return found;
}

/// Tries exact reals first, because they are faster. They often give a witness that replays. If they give a
/// proof, its depth shows how deep it is worth searching in floating point.
Finding WitnessFinder::ask_z3_in_both_arithmetics(EngineCall call) {
  EngineCall with_reals = call;
  with_reals.arithmetic = logic::Arithmetic::Real;
  with_reals.effort = Effort::Brief;
  Finding exact = ask_z3(with_reals);
  if (exact.witness) return shortened(call, std::move(*exact.witness));
  const bool is_proved = exact.limit == Limit::None;
  if (is_proved && !call.budget.depth) call.budget.depth = exact.coverage.depth + further_with_rounding;
  Finding found = ask_z3(call);
  if (is_proved && is_open(found) && found.limit != Limit::Memory) found.limit = Limit::Rounding;
  return found;
}

std::optional<logic::Witness> WitnessFinder::sample(const EngineCall& call) {
  if (call.arithmetic == logic::Arithmetic::Real && problem().rounds) return std::nullopt;
  return Falsifier(*conjecture_.model, problem(), call.budget).find(pins_of(call), few_runs);
}

std::vector<std::pair<ir::VarId, ir::Value>> WitnessFinder::pins_of(const EngineCall& call) const {
  std::vector<std::pair<ir::VarId, ir::Value>> pins;
  pins.reserve(conjecture_.pinned.size());
  for (std::size_t i = 0; i < conjecture_.pinned.size(); ++i)
    pins.emplace_back(conjecture_.pinned[i], call.roots.values[i]);
  return pins;
}

Finding WitnessFinder::explore(const EngineCall& call) {
  logic::Budget budget = call.budget;
  std::atomic<bool> is_spent{false};
  if (call.effort != Effort::Full) {
    budget.memory = std::min(budget.memory, brief_memory);
    budget.cancelled = &is_spent;
    budget.report = [&](const logic::Coverage& coverage) {
      // One BFS level costs about as much as a hundred transitions.
      const std::uint64_t work = coverage.initial_states + coverage.transitions + 100 * coverage.depth;
      is_spent = work > brief_transitions || call.budget.is_cancelled();
    };
  }
  Finding found = explore::search(slice().problem, machine(),
                                  {call.roots, budget, call.effort == Effort::Full ? call.team : nullptr});
  if (found.limit == Limit::Cancelled && !call.budget.is_cancelled()) found.limit = Limit::Depth;
  for (std::optional<logic::Witness>* witness : {&found.witness, &found.fault}) {
    if (*witness)
      *witness = with_dropped_draws(*conjecture_.model, problem(), slice().dropped_draws, **witness);
  }
  return found;
}

Finding WitnessFinder::ask_z3(const EngineCall& call) {
  return smt::search({problem(), call.budget, pins_of(call), call.engine == Engine::Induction,
                      call.arithmetic,
                      call.effort == Effort::Full ? std::nullopt : std::optional(brief_solving),
                      [&](const logic::Witness& witness) {
                        const Run run = replay(witness);
                        return run.is_witness() || run.find_undefined();
                      },
                      [&](const logic::Witness& witness) { return replay(witness).fault().has_value(); }});
}

Finding WitnessFinder::shortened(const EngineCall& call, logic::Witness witness) {
  Finding found;
  if (witness.steps.size() > 1 && call.effort != Effort::Brief && !steps_through_loop()) {
    EngineCall shorter = call;
    shorter.engine = Engine::Bmc;
    shorter.effort = Effort::Brief;
    shorter.budget.depth = std::min(witness.steps.size() - 2, smt::default_depth);
    found = ask_z3(shorter);
  }
  if (!found.witness) found.witness = std::move(witness);
  found.limit = Limit::None;
  return found;
}

}  // namespace assay::verify
