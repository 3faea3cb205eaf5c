#pragma once

#include <vector>

#include "kernel/sim/commands.h"

namespace assay::sim {

/// A register bytecode and its evaluator: short routines in one array, and the values that they work on. In
/// a large model, memory accesses dominate the cost of a step. The IR spreads a command over dozens of cache
/// lines, but its bytecode takes one or two.
///
/// As in JIT code, a RunError from a routine means only that sim::Interpreter must repeat the run.
class Tape {
 public:
  using Slot = std::uint32_t;   ///< A register. Variables come first, by id, then constants and temporaries.
  using Place = std::uint32_t;  ///< The index of an instruction.

  explicit Tape(const ir::Model& model);

  /// The span stays valid once all routines have been compiled.
  std::span<ir::Value> variables() { return std::span(slots_).first(model_.variables.size()); }
  Stream& stream() { return stream_; }
  /// The assignments that updates have requested. They are deferred because synchronised commands must still
  /// read the old state.
  std::vector<Setting>& changes() { return changes_; }

  /// The result of a routine that ends without a Return.
  static constexpr ir::Value no_result = -1;

  ir::Value run(Place routine);
  void prefetch(Place routine) const { __builtin_prefetch(&code_[routine]); }

 private:
  friend class TapeWriter;

  enum class Op : std::uint8_t {
    Add,  // to = a + b. This and the next three operations cannot fail.
    Subtract,
    Multiply,
    Divide,
    Unary,
    Binary,
    Evaluate,    // to = the value of IR expression number a.
    Load,        // to = element b of the array that starts at slot a.
    Store,       // Stores a in element b of the array that starts at slot `to`.
    Require,     // Fails unless a <= to <= b.
    JumpIfLess,  // Jumps to `to` if (a < b) == detail.
    JumpIfAtMost,
    JumpIfEqual,
    Draw,            // Draws a random word, then acts like JumpIfDrawnLow.
    JumpIfDrawnLow,  // Jumps if the word is below the literal a. Fails if they are equal.
    Weigh,           // to = the total rate of command number a.
    Choose,  // Chooses branch i of command number a and sets the word to 2i, which never equals an odd bound.
    Take,    // Executes command number a completely.
    Change,  // Requests the assignment to = a + b.
    Return,  // Returns a.
    Stop,
  };
  struct Instruction {
    Op op;
    std::uint8_t detail = 0;  // The IR operator, or the comparison result that causes the jump.
    ir::Type type = ir::Type::Real;
    bool is_last = false;  // The routine ends here, unless this instruction jumps.
    std::uint32_t to = 0, a = 0, b = 0;
  };

  [[noreturn]] static void fail();
  static void require(bool condition) {
    if (!condition) fail();
  }
  /// Executes the instructions that are slow anyway. Returns the new word for ChooseBranch, and 0 otherwise.
  std::uint32_t perform_slowly(const Instruction& instruction);

  const ir::Model& model_;
  Commands commands_;
  std::vector<Instruction> code_;
  std::vector<const ir::Command*> intricate_;  // The commands left to CommandEvaluator, by number.
  std::vector<ir::Value> slots_;
  Stream stream_;
  std::vector<Setting> changes_;
};

/// This is always inlined, because a call would cost more than most routines.
[[gnu::always_inline]] inline ir::Value Tape::run(Place routine) {
  ir::Value* const slot = slots_.data();
  std::uint32_t word = 0;
  for (const Instruction* next = &code_[routine];;) {
    const Instruction& instruction = *next++;
    const auto& [op, detail, type, is_last, to, a, b] = instruction;
    bool jumps = false;
    switch (op) {
      case Op::Add: slot[to] = slot[a] + slot[b]; break;
      case Op::Subtract: slot[to] = slot[a] - slot[b]; break;
      case Op::Multiply: slot[to] = slot[a] * slot[b]; break;
      case Op::Divide: slot[to] = slot[a] / slot[b]; break;
      case Op::Require: require(slot[a] <= slot[to] && slot[to] <= slot[b]); break;
      case Op::JumpIfLess: jumps = (slot[a] < slot[b]) == (detail != 0); break;
      case Op::JumpIfAtMost: jumps = (slot[a] <= slot[b]) == (detail != 0); break;
      case Op::JumpIfEqual: jumps = (slot[a] == slot[b]) == (detail != 0); break;
      case Op::Draw: word = stream_.word(); [[fallthrough]];
      case Op::JumpIfDrawnLow:
        require(word != a);
        jumps = word < a;
        break;
      case Op::Change: changes_.emplace_back() = {ir::VarId{to}, slot[a] + slot[b]}; break;
      case Op::Return: return slot[a];
      case Op::Stop: return no_result;
      default: word = perform_slowly(instruction);
    }
    if (jumps) {
      next = &code_[to];
    } else if (is_last) {
      return no_result;
    }
  }
}

}  // namespace assay::sim
