#pragma once

#include "kernel/tesl/timing.h"

/// Solves the tag relations of one instant, by Gaussian elimination where possible and by Z3 otherwise.
namespace assay::tesl {

/// Solves the equations of one instant, together with the zones and the equations on past tags.
///
/// Almost always, the dates that the equations read are known, and the rest is linear. Otherwise every fact
/// from then on is added to a residual SMT formula, which Z3 decides. The residual formula is dropped once
/// all values that matter are known again.
class TagSolver {
 public:
  explicit TagSolver(const Model& model);

  /// Returns false if there is no solution.
  bool solve(Timing& timing, const Rules& rules, const Cube& cube);

 private:
  class Instant;

  /// Whether Z3 finds the script satisfiable, or nothing if Z3 cannot decide. Answers are cached.
  std::optional<bool> ask(const std::string& script);

  const Model& model_;
  /// Indexed by group and lag. The symbols that the next instant still needs have the lowest numbers, so that
  /// elimination projects onto them.
  std::vector<std::vector<Symbol>> symbols_;
  std::vector<std::pair<GroupId, std::uint64_t>> meanings_;  // Indexed by symbol.
  std::size_t remembered_ = 0;
  std::unordered_map<std::string, std::optional<bool>> answers_;
};

}  // namespace assay::tesl
