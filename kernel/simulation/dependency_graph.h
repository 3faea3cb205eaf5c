#pragma once

#include <algorithm>
#include <bit>
#include <utility>
#include <vector>

#include "kernel/ir/model.h"

namespace assay::simulation {

/// Maps each variable to the commands whose guard or rate must be evaluated again when it changes, like the
/// dependency graph of Gibson and Bruck's next reaction method. Two cases are filtered out. A command whose
/// guard requires one value of a *program counter*, as `s=3` does of s, is skipped while the counter has
/// another value. A command that only tests whether the variable is in a range is skipped while the result of
/// that test stays the same.
class DependencyGraph {
 public:
  /// The caller's number for a command.
  using DependentId = std::uint32_t;

  DependencyGraph() = default;
  /// The commands are assumed to be up to date for the model's initial state.
  DependencyGraph(const ir::Model& model,
                  const std::vector<std::pair<DependentId, const ir::Command*>>& commands);

  /// Returns true if the new value affects no command, so that `for_each_affected` need not be called.
  bool is_irrelevant_change(ir::VarId changed, ir::Value value) const {
    return irrelevant_values_[index(changed)].contains(value);
  }

  /// Calls `visit` for each command that the change may affect. It may visit a command twice.
  template <class Visit>
  void for_each_affected(ir::VarId changed, ir::StateView state, Visit visit) {
    VariableEntry& entry = entries_[index(changed)];
    const VariableEntry& next = entries_[index(changed) + 1];
    const ir::Value now = state[index(changed)];
    const ir::Value before = std::exchange(entry.last_value, now);
    if (std::bit_cast<std::uint64_t>(before) == std::bit_cast<std::uint64_t>(now)) return;
    IntInterval irrelevant =
        entry.first_counter == next.first_counter ? IntInterval{INT32_MIN, INT32_MAX} : IntInterval{};
    for (std::uint32_t i = entry.first_dependency; i < next.first_dependency; ++i) {
      const auto& [dependent, tested_range] = dependencies_[i];
      if (tested_range.is_empty() || tested_range.contains(before) != tested_range.contains(now))
        visit(dependent);
      irrelevant = irrelevant.restricted_to_same_result(tested_range, now);
    }
    irrelevant_values_[index(changed)] = irrelevant;
    for (std::uint32_t i = entry.first_counter; i < next.first_counter; ++i) {
      const ProgramCounterIndex& counter = counters_[counters_of_entries_[i]];
      for (const DependentId dependent : counter.at(state[index(counter.variable)])) visit(dependent);
      if (counter.variable != changed) continue;
      for (const DependentId dependent : counter.at(before)) visit(dependent);
    }
  }

  /// A closed interval of integers. It is empty by default.
  struct IntInterval {
    std::int32_t low = 1, high = 0;

    bool is_empty() const { return low > high; }
    bool contains(ir::Value value) const { return low <= value && value <= high; }
    /// Returns the part of this interval in which membership in `test` is the same as for `value`.
    IntInterval restricted_to_same_result(const IntInterval& test, ir::Value value) const {
      if (test.is_empty()) return {};
      if (value < test.low) return {low, std::min(high, test.low - 1)};
      if (value > test.high) return {std::max(low, test.high + 1), high};
      return {std::max(low, test.low), std::min(high, test.high)};
    }
  };
  /// The dependency of a command on one variable. If `tested_range` is not empty, the command only tests
  /// whether the variable is in that range. Otherwise every change matters.
  struct CommandDependency {
    DependentId dependent;
    IntInterval tested_range;
  };

 private:
  /// The entry of one variable. Its lists end where those of the next variable begin.
  struct VariableEntry {
    ir::Value last_value;
    std::uint32_t first_dependency, first_counter;
  };

  /// Lists commands by the value that their guards require of one program counter.
  struct ProgramCounterIndex {
    ProgramCounterIndex(ir::VarId id, ir::Value least, const std::vector<std::vector<DependentId>>& by_value);

    std::span<const DependentId> at(ir::Value value) const {
      const auto place = static_cast<std::size_t>(static_cast<std::int64_t>(value - lowest));
      if (place >= starts.size() - 1) return {};
      return std::span(dependents).subspan(starts[place], starts[place + 1] - starts[place]);
    }

    ir::VarId variable;
    ir::Value lowest;
    std::vector<std::uint32_t> starts{0};
    std::vector<DependentId> dependents;
  };

  std::vector<VariableEntry> entries_;
  // For each variable, the values that its commands cannot distinguish from its last value.
  std::vector<IntInterval> irrelevant_values_;
  std::vector<CommandDependency> dependencies_;
  std::vector<std::uint32_t> counters_of_entries_;
  std::vector<ProgramCounterIndex> counters_;
};

}  // namespace assay::simulation
