#pragma once

#include "kernel/tesl/timing.h"

namespace assay::tesl {

/// Solves the equations of one instant, together with the zones and what is remembered.
///
/// Nearly always the dates that the equations read are known, and what is left is linear. Otherwise all that
/// is said from then on is kept as a residue, which Z3 decides, until every value that matters is known
/// again.
class TagSolver {
 public:
  explicit TagSolver(const Model& model);

  /// Returns false if there is no solution.
  bool solve(Timing& timing, const Rules& rules, const Cube& cube);

 private:
  class Instant;

  /// Whether Z3 finds a solution, if it can tell.
  std::optional<bool> ask(const std::string& script);

  const Model& model_;
  /// By group and lag. Those that the next instant remembers come first, so that elimination projects on
  /// them.
  std::vector<std::vector<Symbol>> symbols_;
  std::vector<std::pair<GroupId, std::uint64_t>> meanings_;  // By symbol.
  std::size_t remembered_ = 0;
  std::unordered_map<std::string, std::optional<bool>> answers_;
};

}  // namespace assay::tesl
