#pragma once

#include <array>
#include <unordered_map>

#include "kernel/tesl/script.h"

/// Finds which clocks (the events of TESL) can tick together at one instant (one step of a run). This is an
/// all-solutions SAT problem, which is solved by DPLL search with unit propagation. The solutions are partial
/// assignments, called *cubes*: each variable is present (it ticks), absent, or free (either value will do).
namespace assay::tesl {

/// One value for each variable. The clocks come first, and then auxiliary variables, such as those that tell
/// the clauses about earlier instants.
using Cube = std::string;
inline constexpr char tick_free = 0, tick_present = 1, tick_absent = 2;

/// Makes the literal true. Returns false if its variable already has the opposite value.
inline bool assign_literal(Cube& cube, TickLiteral literal) {
  char& value = cube[literal.clock];
  if (value == tick_free) value = literal.ticks ? tick_present : tick_absent;
  return (value == tick_present) == literal.ticks;
}

/// What a true variable costs a run under the policy `asap` (as soon as possible), which keeps only the
/// cheapest instants. Costs are compared lexicographically, in this order. A *pending* tick is one that a
/// constraint requires and that has not happened yet. A *delay* requires a tick at a later time. A
/// *retroactive* tick is inserted at an earlier instant once it turns out to be needed.
enum AsapCostComponent : std::uint8_t {
  TickLeftPending,
  DelayStarted,
  Tick,
  NonRetroactiveTick,
  CostComponentCount
};
using AsapCost = std::array<std::int32_t, CostComponentCount>;

/// The constraints on one instant, in conjunctive normal form.
struct TickClauses {
  /// Where all guards hold, the next state depends on `variable`, so it must not be left free.
  struct StateDependency {
    std::vector<TickLiteral> guards;
    ClockId variable;
  };

  std::vector<std::vector<TickLiteral>> disjunctions;
  std::vector<StateDependency> dependencies;
  std::vector<AsapCost> costs;  ///< Indexed by variable.

  ClockId add_variable() {
    costs.emplace_back();
    return static_cast<ClockId>(costs.size() - 1);
  }
  AsapCost cost_of(const Cube& cube) const;
};

/// Splits a cube into disjoint cubes that satisfy the clauses. It assigns a variable only where a clause or
/// the next state depends on it.
class CubeSolver {
 public:
  explicit CubeSolver(const TickClauses& clauses);

  /// The result is valid until the next call. Throws std::bad_alloc if there are millions of cubes.
  const std::vector<Cube>& solve(const Cube& given, bool wants_only_cheapest);

 private:
  /// Indices into TickClauses. The dependencies and disjunctions before them are settled in the current
  /// branch of the search.
  struct Cursor {
    std::size_t dependency = 0, disjunction = 0;
  };

  void search(Cursor cursor);
  void assign(TickLiteral literal);
  bool propagate_clause(const std::vector<TickLiteral>& disjunction);
  bool propagate();
  std::optional<ClockId> next_decision_variable(Cursor& cursor) const;

  const TickClauses& clauses_;
  std::vector<std::vector<std::uint32_t>> occurrences_;  // The disjunctions that mention each variable.
  std::array<std::unordered_map<Cube, std::vector<Cube>>, 2> cache_;
  std::size_t cached_cube_count_ = 0;
  // The state of the current search.
  Cube cube_;
  AsapCost cost_{};
  std::vector<ClockId> trail_;  // The variables that the search has assigned, in order.
  std::size_t propagated_ = 0;  // How many of those unit propagation has processed.
  std::vector<Cube> found_;
  std::optional<AsapCost> min_cost_;
  bool wants_only_cheapest_ = false;
};

}  // namespace assay::tesl
