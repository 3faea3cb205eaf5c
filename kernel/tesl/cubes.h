#pragma once

#include <array>
#include <unordered_map>

#include "kernel/tesl/script.h"

/// Finds which clocks can tick together at one instant. This is an all-solutions SAT problem, which is solved
/// by DPLL search with unit propagation. The solutions are partial assignments (cubes).
namespace assay::tesl {

/// One value for each variable. The clocks come first, and then auxiliary variables such as the flags of the
/// control state.
using Cube = std::string;
inline constexpr char free_value = 0, ticks = 1, is_absent = 2;

/// Makes the literal true. Returns false if its variable already has the opposite value.
inline bool settle(Cube& cube, Literal literal) {
  char& value = cube[literal.clock];
  if (value == free_value) value = literal.ticks ? ticks : is_absent;
  return (value == ticks) == literal.ticks;
}

/// What a true variable costs a run under the policy `asap`. Costs are compared lexicographically, in this
/// order.
enum Charge : std::uint8_t { TickLeftOwed, DelayStarted, Tick, TickInThePresent, ChargeCount };
using Cost = std::array<std::int32_t, ChargeCount>;

struct Clauses {
  /// Where all guards hold, the next state depends on `variable`, so it must not be left free.
  struct Watch {
    std::vector<Literal> guards;
    Clock variable;
  };

  std::vector<std::vector<Literal>> disjunctions;
  std::vector<Watch> watches;
  std::vector<Cost> costs;  ///< Indexed by variable.

  Clock add_variable() {
    costs.emplace_back();
    return static_cast<Clock>(costs.size() - 1);
  }
  Cost cost_of(const Cube& cube) const;
};

/// Splits a cube into disjoint cubes that satisfy the clauses. It assigns a variable only where a clause or
/// the next state depends on it.
class CubeSolver {
 public:
  explicit CubeSolver(const Clauses& clauses) : clauses_(clauses) {}

  /// The result is valid until the next call. Throws std::bad_alloc if there are millions of cubes.
  const std::vector<Cube>& solve(const Cube& given, bool wants_only_cheapest);

 private:
  void search(Cube cube);
  bool propagate(Cube& cube) const;
  std::optional<Clock> next_choice(const Cube& cube) const;

  const Clauses& clauses_;
  std::array<std::unordered_map<Cube, std::vector<Cube>>, 2> known_;
  std::size_t known_cubes_ = 0;
  // The state of the current search.
  std::vector<Cube> found_;
  std::optional<Cost> least_;
  bool wants_only_cheapest_ = false;
};

}  // namespace assay::tesl
