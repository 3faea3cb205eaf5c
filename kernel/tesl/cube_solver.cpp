#include "kernel/tesl/cube_solver.h"

#include <algorithm>
#include <utility>

#include "kernel/tesl/cancellation.h"

namespace assay::tesl {
namespace {

constexpr std::size_t max_cube_bytes = std::size_t{1} << 28U;

bool holds(const Cube& cube, TickLiteral literal) {
  return cube[literal.clock] == (literal.ticks ? tick_present : tick_absent);
}

bool is_satisfied(const Cube& cube, const std::vector<TickLiteral>& disjunction) {
  return std::ranges::any_of(disjunction, [&](TickLiteral literal) { return holds(cube, literal); });
}

}  // namespace

AsapCost TickClauses::cost_of(const Cube& cube) const {
  AsapCost sum{};
  for (std::size_t variable = 0; variable < cube.size(); ++variable) {
    for (std::size_t component = 0; component < sum.size() && cube[variable] == tick_present; ++component)
      sum[component] += costs[variable][component];
  }
  return sum;
}

const std::vector<Cube>& CubeSolver::solve(const Cube& given, bool wants_only_cheapest) {
  auto& cache = cache_.at(wants_only_cheapest ? 1 : 0);
  if (const auto answer = cache.find(given); answer != cache.end()) return answer->second;
  if (cached_cube_count_ * (given.size() + 100) > max_cube_bytes / 8) {
    cache_ = {};
    cached_cube_count_ = 0;
  }
  wants_only_cheapest_ = wants_only_cheapest;
  min_cost_.reset();
  found_.clear();
  search(given);
  cached_cube_count_ += found_.size() + 1;
  return cache[given] = std::move(found_);
}

/// Branch and bound. Absence is tried first, so the cheapest cube is found early and prunes the others.
void CubeSolver::search(Cube cube) {
  while (propagate(cube)) {
    const AsapCost cost = wants_only_cheapest_ ? clauses_.cost_of(cube) : AsapCost{};
    if (min_cost_ && cost > *min_cost_) return;
    const std::optional<ClockId> choice = next_decision_variable(cube);
    if (!choice) {
      if (std::exchange(min_cost_, cost) != cost) found_.clear();
      if (found_.size() * (cube.size() + sizeof(Cube)) > max_cube_bytes) throw std::bad_alloc();
      found_.push_back(std::move(cube));
      return;
    }
    cube[*choice] = tick_absent;
    search(cube);
    cube[*choice] = tick_present;
  }
}

bool CubeSolver::propagate(Cube& cube) const {
  const auto is_unassigned = [&](TickLiteral literal) { return cube[literal.clock] == tick_free; };
  for (bool changed = true; std::exchange(changed, false);) {
    report_work(1 + (clauses_.disjunctions.size() + cube.size()) / 32);
    for (const std::vector<TickLiteral>& disjunction : clauses_.disjunctions) {
      if (is_satisfied(cube, disjunction)) continue;
      const auto first = std::ranges::find_if(disjunction, is_unassigned);
      if (first == disjunction.end()) return false;
      if (std::none_of(first + 1, disjunction.end(), is_unassigned)) changed = assign_literal(cube, *first);
    }
  }
  return true;
}

std::optional<ClockId> CubeSolver::next_decision_variable(const Cube& cube) const {
  for (const auto& [guards, variable] : clauses_.dependencies) {
    if (cube[variable] == tick_free &&
        std::ranges::all_of(guards, [&](TickLiteral guard) { return holds(cube, guard); }))
      return variable;
  }
  for (const std::vector<TickLiteral>& disjunction : clauses_.disjunctions) {
    if (!is_satisfied(cube, disjunction))
      return std::ranges::find_if(disjunction,
                                  [&](TickLiteral literal) { return cube[literal.clock] == tick_free; })
          ->clock;
  }
  return std::nullopt;
}

}  // namespace assay::tesl
