#pragma once

#include <algorithm>
#include <bit>
#include <utility>
#include <vector>

#include "kernel/ir/model.h"

namespace assay::sim {

/// Maps each variable to the commands whose guard or rate must be evaluated again when it changes, like the
/// dependency graph of Gibson and Bruck's next reaction method. Two cases are filtered out. A command whose
/// guard requires one value of a program counter is skipped while the counter has another value. A command
/// that only tests whether the variable is in a range is skipped while the result of that test stays the
/// same.
class Readers {
 public:
  using Reader = std::uint32_t;

  Readers() = default;
  /// The commands are assumed to be up to date for the model's initial state.
  Readers(const ir::Model& model, const std::vector<std::pair<Reader, const ir::Command*>>& commands);

  /// Returns true if the new value affects no command, so that `for_each_affected` need not be called.
  bool are_indifferent(ir::VarId changed, ir::Value value) const {
    return calm_[index(changed)].contains(value);
  }

  /// Calls `visit` for each command that the change may affect. It may visit a command twice.
  template <class Visit>
  void catch_up(ir::VarId changed, ir::StateView state, Visit visit) {
    Entry& entry = entries_[index(changed)];
    const Entry& next = entries_[index(changed) + 1];
    const ir::Value now = state[index(changed)];
    const ir::Value before = std::exchange(entry.seen, now);
    if (std::bit_cast<std::uint64_t>(before) == std::bit_cast<std::uint64_t>(now)) return;
    Stretch calm = entry.first_counter == next.first_counter ? Stretch{INT32_MIN, INT32_MAX} : Stretch{};
    for (std::uint32_t i = entry.first_interest; i < next.first_interest; ++i) {
      const auto& [reader, tested] = interests_[i];
      if (tested.is_empty() || tested.contains(before) != tested.contains(now)) visit(reader);
      calm = calm.and_alike(tested, now);
    }
    calm_[index(changed)] = calm;
    for (std::uint32_t i = entry.first_counter; i < next.first_counter; ++i) {
      const Counter& counter = counters_[counters_of_entries_[i]];
      for (const Reader reader : counter.at(state[index(counter.variable)])) visit(reader);
      if (counter.variable != changed) continue;
      for (const Reader reader : counter.at(before)) visit(reader);
    }
  }

  /// A closed interval of integers. It is empty by default.
  struct Stretch {
    std::int32_t low = 1, high = 0;

    bool is_empty() const { return low > high; }
    bool contains(ir::Value value) const { return low <= value && value <= high; }
    /// Returns the part of this interval in which membership in `test` is the same as for `value`.
    Stretch and_alike(const Stretch& test, ir::Value value) const {
      if (test.is_empty()) return {};
      if (value < test.low) return {low, std::min(high, test.low - 1)};
      if (value > test.high) return {std::max(low, test.high + 1), high};
      return {std::max(low, test.low), std::min(high, test.high)};
    }
  };
  /// The dependency of a command on one variable. If `tested_range` is not empty, the command only tests
  /// whether the variable is in that range. Otherwise every change matters.
  struct Interest {
    Reader reader;
    Stretch tested;
  };

 private:
  /// The entry of one variable. Its lists end where those of the next variable begin.
  struct Entry {
    ir::Value seen;
    std::uint32_t first_interest, first_counter;
  };

  /// Lists commands by the value that their guards require of one program counter.
  struct Counter {
    Counter(ir::VarId id, ir::Value least, const std::vector<std::vector<Reader>>& by_value);

    std::span<const Reader> at(ir::Value value) const {
      const auto place = static_cast<std::size_t>(static_cast<std::int64_t>(value - lowest));
      if (place >= starts.size() - 1) return {};
      return std::span(readers).subspan(starts[place], starts[place + 1] - starts[place]);
    }

    ir::VarId variable;
    ir::Value lowest;
    std::vector<std::uint32_t> starts{0};
    std::vector<Reader> readers;
  };

  std::vector<Entry> entries_;
  // For each variable, the values that its commands cannot distinguish from its last value.
  std::vector<Stretch> calm_;
  std::vector<Interest> interests_;
  std::vector<std::uint32_t> counters_of_entries_;
  std::vector<Counter> counters_;
};

}  // namespace assay::sim
