#include "kernel/requirements/testgen/sequences.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "kernel/requirements/reachability/reachability_oracle.h"
#include "kernel/requirements/testgen/unguided_runs.h"

namespace assay::testgen {
namespace {

using TestGoalKind = TestGoal::Kind;
using reachability::GuidedSearch;

constexpr double operations_per_round = 4e8;
/// The share of the solver's effort that each attempt to prove a goal unreachable gets.
constexpr double effort_to_rule_out = 0.03;
constexpr int max_rounds = 4;
/// Compiled runs are about this many times as fast as the runs of the guided search.
constexpr double compiled_speedup = 100;
/// A run continues for this many ticks after its last goal, so that the effect can reach the ports.
constexpr std::uint32_t trailing_ticks = 3;

std::vector<reachability::SearchTarget> targets_of(const SequencePlan& sequence_plan) {
  std::vector<reachability::SearchTarget> targets(sequence_plan.goals.size());
  std::ranges::transform(sequence_plan.goals, targets.begin(), &TestGoal::target);
  return targets;
}

/// Returns those of the goals still sought that no step from any state can reach.
std::vector<std::size_t> impossible_goals(const InstrumentedModel& instrumented,
                                          const SequencePlan& sequence_plan, const GuidedSearch& search,
                                          const smt::SolverBudget& solver_budget) {
  reachability::ReachabilityOracle oracle(
      instrumented, {solver_budget.effort * effort_to_rule_out, solver_budget.cancelled});
  std::map<std::size_t, const reachability::ReachabilityOracle::ReachabilityQuery*> queries;
  for (std::size_t i = 0; i < sequence_plan.goals.size(); ++i) {
    const TestGoal& goal = sequence_plan.goals[i];
    if (goal.target.is_sought() && search[i].distance > 0)
      queries[i] = oracle.add_query({goal.target.goal, goal.module});
  }
  oracle.solve_with_z3();
  std::vector<std::size_t> impossible;
  for (const auto& [i, query] : queries) {
    if (query->is_impossible() || query->goal.empty()) impossible.push_back(i);
  }
  return impossible;
}

/// The guided search prefers extreme draws and short runs, so it can miss what random runs find. The
/// interpreter makes some random runs, which also give branch distances. Compiled code makes many more, which
/// only show whether they reach a goal.
void try_unguided_runs(const InstrumentedModel& instrumented, const SequencePlan& sequence_plan,
                       GuidedSearch& search, std::uint64_t seed, const smt::SolverBudget& solver_budget,
                       statespace::ReplayLog& log) {
  const double budget = operations_per_round * solver_budget.effort;
  double spent = 0;
  double steps = 0;
  // Each power of two gets about the same part of the steps, as in the restart strategy of Luby, Sinclair and
  // Zuckerman.
  for (std::uint32_t run = 1; spent < budget && !search.is_done(); ++run) {
    if (solver_budget.cancelled != nullptr && *solver_budget.cancelled) return;
    const std::uint32_t length = 256U << std::min(std::countr_zero(run), 9);
    const GuidedSearch::RunCost cost = search.follow_unguided_run(seed, run - 1, length);
    spent += cost.operations;
    steps += cost.steps;
  }
  for (std::size_t i = 0; i < sequence_plan.goals.size() && sequence_plan.space.drivers.empty(); ++i) {
    const reachability::SearchTarget& target = sequence_plan.goals[i].target;
    if (!target.is_sought() || search[i].distance == 0 || target.goal.empty()) continue;
    std::optional<UnguidedRun> run;
    log.step_changing(
        [&] {
          run = find_unguided_run(instrumented.model, sequence_plan.space, target.goal.front().condition,
                                  seed, compiled_speedup * steps, solver_budget);
        },
        run);
    if (run) search.follow_unguided_run(seed, run->number, run->steps);
  }
}

/// Returns the indices of all goals that the run reaches.
std::vector<std::size_t> goals_met(const InstrumentedModel& instrumented, const SequencePlan& sequence_plan,
                                   const reachability::InputSequence& run) {
  std::multimap<ir::SiteId, std::pair<std::size_t, ir::ExprId>> sought;
  for (std::size_t i = 0; i < sequence_plan.goals.size(); ++i) {
    for (const auto& [site, condition] : sequence_plan.goals[i].target.goal)
      sought.emplace(site, std::pair(i, condition));
  }
  std::set<std::size_t> met;
  reachability::BlockRunner runner(instrumented.model);
  runner.set_probe_callback([&](ir::SiteId site) {
    for (auto [entry, end] = sought.equal_range(site); entry != end;) {
      const bool is_met = runner.holds(entry->second.second);
      if (is_met) met.insert(entry->second.first);
      entry = is_met ? sought.erase(entry) : std::next(entry);
    }
  });
  for (const reachability::PartialAssignment& given : run)
    runner.run(&given == run.data() ? sequence_plan.space.start : sequence_plan.space.step, given);
  return {met.begin(), met.end()};
}

}  // namespace

TestBatch make_sequences(const InstrumentedModel& instrumented, const SequencePlan& sequence_plan,
                         std::uint64_t seed, std::uint32_t depth, const smt::SolverBudget& solver_budget,
                         statespace::ReplayLog& log) {
  const std::vector<TestGoal>& goals = sequence_plan.goals;
  GuidedSearch search(instrumented, sequence_plan.space, targets_of(sequence_plan), seed, solver_budget, log);
  search.explore(operations_per_round * solver_budget.effort / 4);
  std::vector<std::size_t> impossible;
  log.step_changing(
      [&] { impossible = impossible_goals(instrumented, sequence_plan, search, solver_budget); }, impossible);
  for (const std::size_t goal : impossible) search.give_up(goal);
  for (int round = 0; round < max_rounds && !search.is_done(); ++round) {
    search.explore(operations_per_round * solver_budget.effort);
    if (!search.solve(depth)) break;
  }
  if (!sequence_plan.is_for_coverage && !search.is_done()) {
    try_unguided_runs(instrumented, sequence_plan, search, seed, solver_budget, log);
    // This continues from the closest states of the random runs.
    search.explore(operations_per_round * solver_budget.effort / 4);
  }

  // The longest runs come first, because they reach the most other goals on their way.
  std::vector<std::size_t> order(goals.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {},
                    [&](std::size_t i) { return std::pair(-static_cast<double>(search[i].steps), i); });

  const TestBinding binding(instrumented);
  TestBatch batch;
  std::vector<bool> is_met(goals.size());
  for (const std::size_t i : order) {
    // For an invariant, the run that came closest to violating it is a test even if it does not violate it.
    const bool is_approach = goals[i].kind == TestGoalKind::Invariant && search[i].distance < ir::infinity;
    if (is_approach) batch.approaches.push_back({goals[i].description, search[i].distance, search[i].steps});
    if (!is_approach && (is_met[i] || search[i].distance > 0 || goals[i].kind == TestGoalKind::Waypoint))
      continue;
    const reachability::InputSequence run =
        search.run_to(i, sequence_plan.is_for_coverage ? trailing_ticks : 0);
    TestCase& test = batch.tests.emplace_back(binding.record(run));
    test.name = "sequence/" + std::to_string(batch.tests.size());
    if (is_approach) test.covers.push_back("closest to breaking " + goals[i].description);
    for (const std::size_t met : goals_met(instrumented, sequence_plan, run)) {
      if (goals[met].kind == TestGoalKind::Required && !is_met[met])
        test.covers.push_back(goals[met].description);
      is_met[met] = true;
    }
  }
  for (std::size_t i = 0; i < goals.size(); ++i) {
    const bool is_missed = goals[i].kind == TestGoalKind::Invariant
                               ? search[i].distance == ir::infinity
                               : goals[i].kind == TestGoalKind::Required && !is_met[i];
    const bool is_impossible = std::ranges::binary_search(impossible, i);
    if (is_missed)
      batch.gaps.push_back({goals[i].description,
                            is_impossible ? "no step can do it" : "no run was found, and none is ruled out",
                            is_impossible});
  }
  return batch;
}

}  // namespace assay::testgen
