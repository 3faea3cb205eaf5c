#pragma once

#include "kernel/tesl/timing_state.h"

/// Solves the tag relations of one *instant* (step of a TESL run), by Gaussian elimination where possible and
/// by Z3 otherwise. A *tag relation* is an equation between the numeric values (tags) of clocks.
///
/// A *group* is a set of clocks whose tags share one variable. An *island* is a group that measures time, and
/// its tags are *dates*. Its *zone* bounds the differences between some *points* in time. The *model* is the
/// compiled form of the constraints in force. A *scenario* gives some ticks and tags of one instant. A *cube*
/// says which clocks tick at one instant. A Ball is a rational with a bound on its rounding error.
///
/// The unknowns, or *symbols*, are the values of each group at this instant and at a few earlier ones. The
/// *lag* of a symbol says how many instants ago.
namespace assay::tesl {

/// Solves the equations of one instant, together with the zones and the equations on past tags.
///
/// Almost always, the dates that the equations read are known, and the rest is linear. Otherwise every fact
/// from then on is added to a residual SMT formula, which Z3 decides. The residual formula is dropped once
/// all values that matter are known again.
class TagSolver {
 public:
  explicit TagSolver(const TeslModel& model);

  /// Returns false if there is no solution.
  bool solve(TimingState& timing, const InstantRules& rules, const Cube& cube);

 private:
  class InstantSolver;

  /// Whether Z3 finds the script satisfiable, or nothing if Z3 cannot decide. Answers are cached.
  std::optional<bool> check_sat(const std::string& script);

  const TeslModel& model_;
  /// Indexed by group and lag. The symbols that the next instant still needs have the lowest numbers, so that
  /// elimination projects onto them.
  std::vector<std::vector<LinearSymbol>> symbols_;
  std::vector<std::pair<TagGroupId, std::uint64_t>> group_and_lag_;  // Indexed by symbol.
  std::size_t carried_symbol_count_ = 0;
  std::unordered_map<std::string, std::optional<bool>> cache_;
};

}  // namespace assay::tesl
