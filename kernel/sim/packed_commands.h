#pragma once

#include <vector>

#include "kernel/sim/commands.h"

namespace assay::sim {

/// Commands in a few bytes each. In a large model a step costs what it fetches from memory, and the IR
/// spreads a command over dozens of cache lines. Whatever is not of the simplest kind is left to Commands.
class PackedCommands {
 public:
  using Number = std::uint32_t;

  explicit PackedCommands(const ir::Model& model) : model_(model), commands_(model) {}

  /// They are numbered from 0.
  Number add(const ir::Command& command);
  const ir::Command& operator[](Number number) const { return *entries_[number].command; }
  const Commands& unpacked() const { return commands_; }

  // These may throw RunError.
  bool is_enabled(Number number, ir::StateView state) const;
  double total_rate(Number number, ir::StateView state) const;
  void take(Number number, ir::StateView state, Stream& stream, std::vector<Setting>& changes) const;

 private:
  /// Part of one of the lists below.
  struct Stretch {
    std::uint32_t first = 0, count = 0;

    template <class T>
    std::span<const T> of(const std::vector<T>& list) const {
      return std::span(list).subspan(first, count);
    }
  };
  struct Test {
    ir::VarId variable;
    std::int32_t low, high;
  };
  /// An assignment to an int or a Boolean.
  struct Effect {
    enum class Kind : std::uint8_t { Constant, Increment, General };
    ir::VarId variable;
    std::int32_t low, high, amount;
    ir::ExprId value;
    Kind kind;
  };
  struct Entry {
    const ir::Command* command;
    double total = 0;
    Stretch tests;     // Of the guard, up to its first part that may fail.
    Stretch branches;  // None unless their weights are constant.
    bool is_only_tests = true;
  };

  std::optional<Effect> effect_of(const ir::Assignment& assignment) const;
  void pack_branches(Entry& entry);

  const ir::Model& model_;
  Commands commands_;
  std::vector<Entry> entries_;
  std::vector<Test> tests_;
  std::vector<Share> shares_;     // By branch,
  std::vector<Stretch> updates_;  // as are these.
  std::vector<Effect> effects_;
};

}  // namespace assay::sim
