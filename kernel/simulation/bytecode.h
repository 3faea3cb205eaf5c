#pragma once

#include <vector>

#include "kernel/simulation/command_evaluator.h"

namespace assay::simulation {

/// A register bytecode and its evaluator, for the bytecode simulator. It holds the instructions of all
/// *routines* in one array, and the values that they work on. A routine computes one guard, rate, update or
/// monitor block. In a large model, memory accesses dominate the cost of a step. The IR spreads a command
/// over dozens of cache lines, but its bytecode takes one or two.
///
/// A RunError from a routine has no useful message. It means only that simulation::Interpreter must repeat
/// the run, and report the error.
class Bytecode {
 public:
  using Slot = std::uint32_t;  ///< A register. Variables come first, by id, then constants and temporaries.
  using Address = std::uint32_t;  ///< The index of an instruction.

  explicit Bytecode(const ir::Model& model);

  /// The span stays valid once all routines have been compiled.
  std::span<ir::Value> variables() { return std::span(slots_).first(model_.variables.size()); }
  RandomStream& stream() { return stream_; }
  /// The assignments that updates have requested. They are deferred because synchronised commands must still
  /// read the old state.
  std::vector<VariableValue>& changes() { return changes_; }

  /// The result of a routine that ends without a Return.
  static constexpr ir::Value no_result = -1;

  ir::Value run(Address routine);
  void prefetch(Address routine) const { __builtin_prefetch(&code_[routine]); }

 private:
  friend class BytecodeCompiler;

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
    CheckRange,  // Fails unless a <= to <= b.
    JumpIfLess,  // Jumps to `to` if (a < b) == detail.
    JumpIfAtMost,
    JumpIfEqual,
    Draw,            // Draws a random word, then acts like JumpIfDrawnLow.
    JumpIfDrawnLow,  // Jumps if the word is below the literal a. Fails if they are equal.
    TotalRate,       // to = the total rate of command number a.
    ChooseBranch,  // Chooses branch i of command number a and sets the word to 2i, which never equals an odd
                   // bound.
    ExecuteCommand,   // Executes command number a completely.
    DeferAssignment,  // Requests the assignment to = a + b.
    Return,           // Returns a.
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
  std::uint32_t execute_slow_path(const Instruction& instruction);

  const ir::Model& model_;
  CommandEvaluator commands_;
  std::vector<Instruction> code_;
  std::vector<const ir::Command*> interpreted_commands_;  // The commands left to CommandEvaluator, by number.
  std::vector<ir::Value> slots_;
  RandomStream stream_;
  std::vector<VariableValue> changes_;
};

/// This is always inlined, because a call would cost more than most routines.
[[gnu::always_inline]] inline ir::Value Bytecode::run(Address routine) {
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
      case Op::CheckRange: require(slot[a] <= slot[to] && slot[to] <= slot[b]); break;
      case Op::JumpIfLess: jumps = (slot[a] < slot[b]) == (detail != 0); break;
      case Op::JumpIfAtMost: jumps = (slot[a] <= slot[b]) == (detail != 0); break;
      case Op::JumpIfEqual: jumps = (slot[a] == slot[b]) == (detail != 0); break;
      case Op::Draw: word = stream_.word(); [[fallthrough]];
      case Op::JumpIfDrawnLow:
        require(word != a);
        jumps = word < a;
        break;
      case Op::DeferAssignment: changes_.emplace_back() = {ir::VarId{to}, slot[a] + slot[b]}; break;
      case Op::Return: return slot[a];
      case Op::Stop: return no_result;
      default: word = execute_slow_path(instruction);
    }
    if (jumps) {
      next = &code_[to];
    } else if (is_last) {
      return no_result;
    }
  }
}

}  // namespace assay::simulation
