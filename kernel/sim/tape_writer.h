#pragma once

#include <unordered_map>

#include "kernel/ir/confinement.h"
#include "kernel/sim/tape.h"

namespace assay::sim {

/// Compiles guards, rates, updates and monitor blocks from the IR to Bytecode routines. Each public method
/// returns the address of the new routine.
class TapeWriter {
 public:
  using Place = Tape::Place;

  explicit TapeWriter(Tape& tape);

  /// The routine returns 0 if the condition is false, and a nonzero value otherwise.
  Place write_test(ir::ExprId condition);
  Place write_value(ir::ExprId expression);
  /// The routine returns the command's total rate. If there is only one branch, the caller must validate the
  /// rate.
  Place write_rate(const ir::Command& command);
  /// The routine chooses a branch and requests its assignments.
  Place write_update(const ir::Command& command);
  /// Compiles a block of a monitor. The routine returns the verdict, if the block reaches one.
  Place write_block(const ir::Block& block);

 private:
  using Slot = Tape::Slot;
  using Op = Tape::Op;
  using Jumps = std::vector<Place>;  // Jumps whose target is not known yet.
  /// A branch with positive probability, and the lowest random word that selects it.
  struct Outlet {
    const ir::Branch* branch;
    std::uint32_t lowest_word;
  };

  Place here() const { return static_cast<Place>(tape_.code_.size()); }
  Place emit(const Tape::Instruction& instruction);
  void land(const Jumps& jumps);
  Place begin_routine();
  void stop();

  Slot constant(ir::Value value);
  Slot temporary(std::size_t depth);
  std::uint32_t leave_to_commands(const ir::Command& command);

  static Op op_for(const ir::Expr& expr, ir::BinaryOp op);
  // These methods use only the temporaries numbered `depth` and higher.
  Slot evaluate(ir::ExprId id, std::size_t depth = 0);
  void evaluate_into(Slot result, ir::ExprId id, std::size_t depth);
  void jump_if(ir::ExprId condition, bool expected, Jumps& jumps, std::size_t depth = 0);
  Place jump();
  void copy(Slot to, Slot from);
  void require_within(const ir::Range& allowed, Slot value, const ir::Range& possible);

  std::optional<std::vector<Outlet>> fixed_outlets(const ir::Command& command) const;
  void branch_out(std::span<const Outlet> outlets, Op first_test, const ir::Confinement& enabled);
  void change(const ir::Assignment& assignment, const ir::Confinement& enabled);
  void perform(const ir::Block& block);
  void perform(const ir::Statement& statement);

  Tape& tape_;
  const ir::Model& model_;
  const ir::ExprPool& pool_;
  std::unordered_map<std::uint64_t, Slot> constants_;  // Keyed by bit pattern.
  std::vector<Slot> temporaries_;
  Place last_entry_ = 0;  // The last address that is a jump target or starts a routine.
  Place return_false_;
};

}  // namespace assay::sim
