#pragma once

#include <array>
#include <unordered_map>

#include "kernel/tesl/script.h"

/// Which clocks tick at one instant, as a problem of propositional logic.
namespace assay::tesl {

/// A value for each variable: the clocks, and then flags that stand for the state of the constraints.
using Cube = std::string;
inline constexpr char free_value = 0, ticks = 1, is_absent = 2;

/// Returns false if it has the other value.
inline bool settle(Cube& cube, Literal literal) {
  char& value = cube[literal.clock];
  if (value == free_value) value = literal.ticks ? ticks : is_absent;
  return (value == ticks) == literal.ticks;
}

/// What a variable that ticks costs a run under `asap`. The first weighs the most.
enum Charge : std::uint8_t { TickLeftOwed, DelayStarted, Tick, TickInThePresent, ChargeCount };
using Cost = std::array<std::int32_t, ChargeCount>;

struct Clauses {
  /// Where all its guards hold, the next state depends on the variable.
  struct Watch {
    std::vector<Literal> guards;
    Clock variable;
  };

  std::vector<std::vector<Literal>> disjunctions;
  std::vector<Watch> watches;
  std::vector<Cost> costs;  ///< By variable.

  Clock add_variable() {
    costs.emplace_back();
    return static_cast<Clock>(costs.size() - 1);
  }
  Cost cost_of(const Cube& cube) const;
};

/// Splits a cube into disjoint ones that meet the clauses. A variable is settled only where something depends
/// on it.
class CubeSolver {
 public:
  explicit CubeSolver(const Clauses& clauses) : clauses_(clauses) {}

  /// The answer lasts until the next question. Throws std::bad_alloc if there are millions.
  const std::vector<Cube>& solve(const Cube& given, bool wants_only_cheapest);

 private:
  void search(Cube cube);
  bool propagate(Cube& cube) const;
  std::optional<Clock> next_choice(const Cube& cube) const;

  const Clauses& clauses_;
  std::array<std::unordered_map<Cube, std::vector<Cube>>, 2> known_;
  std::size_t known_cubes_ = 0;
  // Of the search under way.
  std::vector<Cube> found_;
  std::optional<Cost> least_;
  bool wants_only_cheapest_ = false;
};

}  // namespace assay::tesl
