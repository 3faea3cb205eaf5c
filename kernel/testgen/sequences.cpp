#include "kernel/testgen/sequences.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "kernel/reach/inquest.h"
#include "kernel/testgen/plain_runs.h"

namespace assay::testgen {
namespace {

using Kind = Goal::Kind;
using reach::Search;

constexpr double operations_per_round = 4e8;
constexpr double effort_to_rule_out = 0.03;
constexpr int most_rounds = 4;
/// Compiled runs are about this many times as fast as the runs of the guided search.
constexpr double speed_of_compiled_runs = 100;
/// A run continues for this many ticks after its last goal, so that the effect can reach the ports.
constexpr std::uint32_t afterglow = 3;

std::vector<reach::Target> targets_of(const Errand& errand) {
  std::vector<reach::Target> targets(errand.goals.size());
  std::ranges::transform(errand.goals, targets.begin(), &Goal::target);
  return targets;
}

/// Returns the goals that no step from any state can reach, with the reasons, and removes them from the
/// search.
std::map<std::size_t, std::string> rule_out(const Anatomy& anatomy, const Errand& errand, Search& search,
                                            const smt::Patience& patience) {
  reach::Inquest inquest(anatomy, {patience.effort * effort_to_rule_out, patience.cancelled});
  std::map<std::size_t, const reach::Inquest::Question*> questions;
  std::map<std::size_t, std::string> reasons;
  for (std::size_t i = 0; i < errand.goals.size(); ++i) {
    const Goal& goal = errand.goals[i];
    if (goal.target.is_sought() && search[i].distance > 0)
      questions[i] = inquest.ask({goal.target.wish, goal.module});
  }
  inquest.settle_by_solver();
  for (const auto& [i, question] : questions) {
    if (!question->is_impossible() && !question->wish.empty()) continue;
    reasons[i] = "no step can do it";
    search.give_up(i);
  }
  return reasons;
}

/// The guided search prefers extreme draws and short runs, so it can miss what random runs find. The
/// interpreter makes some random runs, which also give branch distances. Compiled code makes many more, which
/// only show whether they reach a goal.
void try_plain_runs(const Anatomy& anatomy, const Errand& errand, Search& search, std::uint64_t seed,
                    const smt::Patience& patience) {
  const double budget = operations_per_round * patience.effort;
  double spent = 0;
  double steps = 0;
  // Each power of two gets about the same part of the steps, as in the restart strategy of Luby, Sinclair and
  // Zuckerman.
  for (std::uint32_t run = 1; spent < budget && !search.is_done(); ++run) {
    if (patience.cancelled != nullptr && *patience.cancelled) return;
    const std::uint32_t length = 256U << std::min(std::countr_zero(run), 9);
    spent += search.follow_plain_run(seed, run - 1, length);
    steps += search.steps_of_last_run() + 1;
  }
  for (std::size_t i = 0; i < errand.goals.size() && errand.terrain.leads.empty(); ++i) {
    const reach::Target& target = errand.goals[i].target;
    if (!target.is_sought() || search[i].distance == 0 || target.wish.empty()) continue;
    if (const auto run = find_plain_run(anatomy.model, errand.terrain, target.wish.front().condition, seed,
                                        speed_of_compiled_runs * steps, patience))
      search.follow_plain_run(seed, run->number, run->steps);
  }
}

/// Returns the indices of all goals that the run reaches.
std::vector<std::size_t> goals_met(const Anatomy& anatomy, const Errand& errand, const reach::Run& run) {
  std::multimap<ir::SiteId, std::pair<std::size_t, ir::ExprId>> sought;
  for (std::size_t i = 0; i < errand.goals.size(); ++i) {
    for (const auto& [site, condition] : errand.goals[i].target.wish)
      sought.emplace(site, std::pair(i, condition));
  }
  std::set<std::size_t> met;
  reach::Bench bench(anatomy.model);
  bench.watch([&](ir::SiteId site) {
    for (auto [entry, end] = sought.equal_range(site); entry != end;) {
      const bool is_met = bench.holds(entry->second.second);
      if (is_met) met.insert(entry->second.first);
      entry = is_met ? sought.erase(entry) : std::next(entry);
    }
  });
  for (const reach::Settings& given : run)
    bench.run(&given == run.data() ? errand.terrain.start : errand.terrain.step, given);
  return {met.begin(), met.end()};
}

}  // namespace

Batch make_sequences(const Anatomy& anatomy, const Errand& errand, std::uint64_t seed, std::uint32_t depth,
                     const smt::Patience& patience) {
  const std::vector<Goal>& goals = errand.goals;
  Search search(anatomy, errand.terrain, targets_of(errand), seed, patience);
  search.explore(operations_per_round * patience.effort / 4);
  const std::map<std::size_t, std::string> ruled_out = rule_out(anatomy, errand, search, patience);
  for (int round = 0; round < most_rounds && !search.is_done(); ++round) {
    search.explore(operations_per_round * patience.effort);
    if (!search.solve(depth)) break;
  }
  if (!errand.is_for_coverage && !search.is_done()) {
    try_plain_runs(anatomy, errand, search, seed, patience);
    // This continues from the closest states of the random runs.
    search.explore(operations_per_round * patience.effort / 4);
  }

  // The longest runs come first, because they reach the most other goals on their way.
  std::vector<std::size_t> order(goals.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {},
                    [&](std::size_t i) { return std::pair(-static_cast<double>(search[i].steps), i); });

  const Rig rig(anatomy);
  Batch batch;
  std::vector<bool> is_met(goals.size());
  for (const std::size_t i : order) {
    const bool is_approach = goals[i].kind == Kind::Invariant && search[i].distance < ir::infinity;
    if (is_approach) batch.approaches.push_back({goals[i].what, search[i].distance, search[i].steps});
    if (!is_approach && (is_met[i] || search[i].distance > 0 || goals[i].kind == Kind::Waypoint)) continue;
    const reach::Run run = search.run_to(i, errand.is_for_coverage ? afterglow : 0);
    Case& test = batch.tests.emplace_back(rig.record(run));
    test.name = "sequence/" + std::to_string(batch.tests.size());
    if (is_approach) test.covers.push_back("closest to breaking " + goals[i].what);
    for (const std::size_t met : goals_met(anatomy, errand, run)) {
      if (goals[met].kind == Kind::Required && !is_met[met]) test.covers.push_back(goals[met].what);
      is_met[met] = true;
    }
  }
  for (std::size_t i = 0; i < goals.size(); ++i) {
    const bool is_missed = goals[i].kind == Kind::Invariant ? search[i].distance == ir::infinity
                                                            : goals[i].kind == Kind::Required && !is_met[i];
    if (is_missed)
      batch.gaps.push_back(
          {goals[i].what, ruled_out.contains(i) ? ruled_out.at(i) : "no run was found, and none is ruled out",
           ruled_out.contains(i)});
  }
  return batch;
}

}  // namespace assay::testgen
