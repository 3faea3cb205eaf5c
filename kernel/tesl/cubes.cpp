#include "kernel/tesl/cubes.h"

#include <algorithm>
#include <utility>

#include "kernel/tesl/stop.h"

namespace assay::tesl {
namespace {

constexpr std::size_t most_bytes = std::size_t{1} << 28U;

bool holds(const Cube& cube, Literal literal) {
  return cube[literal.clock] == (literal.ticks ? ticks : is_absent);
}

bool is_met(const Cube& cube, const std::vector<Literal>& disjunction) {
  return std::ranges::any_of(disjunction, [&](Literal literal) { return holds(cube, literal); });
}

}  // namespace

Cost Clauses::cost_of(const Cube& cube) const {
  Cost sum{};
  for (std::size_t variable = 0; variable < cube.size(); ++variable) {
    for (std::size_t charge = 0; charge < sum.size() && cube[variable] == ticks; ++charge)
      sum[charge] += costs[variable][charge];
  }
  return sum;
}

const std::vector<Cube>& CubeSolver::solve(const Cube& given, bool wants_only_cheapest) {
  auto& known = known_.at(wants_only_cheapest ? 1 : 0);
  if (const auto answer = known.find(given); answer != known.end()) return answer->second;
  if (known_cubes_ * (given.size() + 100) > most_bytes / 8) {
    known_ = {};
    known_cubes_ = 0;
  }
  wants_only_cheapest_ = wants_only_cheapest;
  least_.reset();
  found_.clear();
  search(given);
  known_cubes_ += found_.size() + 1;
  return known[given] = std::move(found_);
}

/// Branch and bound. Absence is tried first, so the cheapest cube is found early and prunes the others.
void CubeSolver::search(Cube cube) {
  while (propagate(cube)) {
    const Cost cost = wants_only_cheapest_ ? clauses_.cost_of(cube) : Cost{};
    if (least_ && cost > *least_) return;
    const std::optional<Clock> choice = next_choice(cube);
    if (!choice) {
      if (std::exchange(least_, cost) != cost) found_.clear();
      if (found_.size() * (cube.size() + sizeof(Cube)) > most_bytes) throw std::bad_alloc();
      found_.push_back(std::move(cube));
      return;
    }
    cube[*choice] = is_absent;
    search(cube);
    cube[*choice] = ticks;
  }
}

bool CubeSolver::propagate(Cube& cube) const {
  const auto is_open = [&](Literal literal) { return cube[literal.clock] == free_value; };
  for (bool goes_on = true; std::exchange(goes_on, false);) {
    report_work(1 + (clauses_.disjunctions.size() + cube.size()) / 32);
    for (const std::vector<Literal>& disjunction : clauses_.disjunctions) {
      if (is_met(cube, disjunction)) continue;
      const auto first = std::ranges::find_if(disjunction, is_open);
      if (first == disjunction.end()) return false;
      if (std::none_of(first + 1, disjunction.end(), is_open)) goes_on = settle(cube, *first);
    }
  }
  return true;
}

std::optional<Clock> CubeSolver::next_choice(const Cube& cube) const {
  for (const auto& [guards, variable] : clauses_.watches) {
    if (cube[variable] == free_value &&
        std::ranges::all_of(guards, [&](Literal guard) { return holds(cube, guard); }))
      return variable;
  }
  for (const std::vector<Literal>& disjunction : clauses_.disjunctions) {
    if (!is_met(cube, disjunction))
      return std::ranges::find_if(disjunction,
                                  [&](Literal literal) { return cube[literal.clock] == free_value; })
          ->clock;
  }
  return std::nullopt;
}

}  // namespace assay::tesl
