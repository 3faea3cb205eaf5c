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

CubeSolver::CubeSolver(const TickClauses& clauses) : clauses_(clauses), occurrences_(clauses.costs.size()) {
  for (std::uint32_t i = 0; i < clauses.disjunctions.size(); ++i) {
    for (const TickLiteral literal : clauses.disjunctions[i]) occurrences_[literal.clock].push_back(i);
  }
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
  cube_ = given;
  cost_ = wants_only_cheapest ? clauses_.cost_of(given) : AsapCost{};
  trail_.clear();
  propagated_ = 0;
  report_work(1 + (clauses_.disjunctions.size() + given.size()) / 32);
  if (std::ranges::all_of(clauses_.disjunctions,
                          [&](const auto& clause) { return propagate_clause(clause); }))
    search({});
  cached_cube_count_ += found_.size() + 1;
  return cache[given] = std::move(found_);
}

/// Branch and bound. Absence is tried first, so the cheapest cube is found early and prunes the others.
void CubeSolver::search(Cursor cursor) {
  while (propagate()) {
    if (min_cost_ && cost_ > *min_cost_) return;
    const std::optional<ClockId> choice = next_decision_variable(cursor);
    if (!choice) {
      if (std::exchange(min_cost_, cost_) != cost_) found_.clear();
      if (found_.size() * (cube_.size() + sizeof(Cube)) > max_cube_bytes) throw std::bad_alloc();
      report_work(1 + cube_.size() / 256);
      found_.push_back(cube_);
      return;
    }
    const std::size_t trail_size = trail_.size();
    const AsapCost cost = cost_;
    assign({*choice, false});
    search(cursor);
    for (; trail_.size() > trail_size; trail_.pop_back()) cube_[trail_.back()] = tick_free;
    propagated_ = trail_size;
    cost_ = cost;
    assign({*choice, true});
  }
}

void CubeSolver::assign(TickLiteral literal) {
  assign_literal(cube_, literal);
  trail_.push_back(literal.clock);
  for (std::size_t component = 0; component < cost_.size() && literal.ticks && wants_only_cheapest_;
       ++component)
    cost_[component] += clauses_.costs[literal.clock][component];
}

/// Returns false if the disjunction is false. If only one of its literals can be true, it assigns that one.
bool CubeSolver::propagate_clause(const std::vector<TickLiteral>& disjunction) {
  if (is_satisfied(cube_, disjunction)) return true;
  const auto is_unassigned = [&](TickLiteral literal) { return cube_[literal.clock] == tick_free; };
  const auto first = std::ranges::find_if(disjunction, is_unassigned);
  if (first == disjunction.end()) return false;
  if (std::none_of(first + 1, disjunction.end(), is_unassigned)) assign(*first);
  return true;
}

bool CubeSolver::propagate() {
  for (; propagated_ < trail_.size(); ++propagated_) {
    for (const std::uint32_t clause : occurrences_[trail_[propagated_]]) {
      report_work(clauses_.disjunctions[clause].size() / 32);
      if (!propagate_clause(clauses_.disjunctions[clause])) return false;
    }
    report_work();
  }
  return true;
}

std::optional<ClockId> CubeSolver::next_decision_variable(Cursor& cursor) const {
  const auto is_true = [&](TickLiteral guard) { return holds(cube_, guard); };
  const auto is_false = [&](TickLiteral guard) { return holds(cube_, {guard.clock, !guard.ticks}); };
  report_work(1 + (clauses_.dependencies.size() - cursor.dependency) / 256);
  for (std::size_t i = cursor.dependency; i < clauses_.dependencies.size(); ++i) {
    const auto& [guards, variable] = clauses_.dependencies[i];
    if (cube_[variable] == tick_free && std::ranges::all_of(guards, is_true)) return variable;
    if (i == cursor.dependency && (cube_[variable] != tick_free || std::ranges::any_of(guards, is_false)))
      ++cursor.dependency;
  }
  for (; cursor.disjunction < clauses_.disjunctions.size(); ++cursor.disjunction) {
    const std::vector<TickLiteral>& disjunction = clauses_.disjunctions[cursor.disjunction];
    if (!is_satisfied(cube_, disjunction))
      return std::ranges::find_if(disjunction,
                                  [&](TickLiteral literal) { return cube_[literal.clock] == tick_free; })
          ->clock;
  }
  return std::nullopt;
}

}  // namespace assay::tesl
