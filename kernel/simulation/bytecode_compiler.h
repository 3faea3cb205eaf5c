#pragma once

#include <unordered_map>

#include "kernel/ir/abstract_state.h"
#include "kernel/simulation/bytecode.h"

namespace assay::simulation {

/// Compiles guards, rates, updates and monitor blocks from the IR to Bytecode routines. Each public method
/// returns the address of the new routine.
class BytecodeCompiler {
 public:
  using Address = Bytecode::Address;

  explicit BytecodeCompiler(Bytecode& bytecode);

  /// The routine returns 0 if the condition is false, and a nonzero value otherwise.
  Address compile_condition(ir::ExprId condition);
  Address compile_expression(ir::ExprId expression);
  /// The routine returns the command's total rate. If there is only one branch, the caller must validate the
  /// rate.
  Address compile_rate(const ir::Command& command);
  /// The routine chooses a branch and requests its assignments.
  Address compile_update(const ir::Command& command);
  /// Compiles a block of a monitor. The routine returns the verdict, if the block reaches one.
  Address compile_block(const ir::Block& block);

 private:
  using Slot = Bytecode::Slot;
  using Op = Bytecode::Op;
  using Jumps = std::vector<Address>;  // Jumps whose target is not known yet.
  /// A branch with positive probability, and the lowest random word that selects it.
  struct BranchThreshold {
    const ir::Branch* branch;
    std::uint32_t lowest_word;
  };

  Address next_address() const { return static_cast<Address>(bytecode_.code_.size()); }
  Address emit(const Bytecode::Instruction& instruction);
  void patch_jumps(const Jumps& jumps);
  Address begin_routine();
  void end_routine();

  Slot constant(ir::Value value);
  Slot temporary(std::size_t depth);
  std::uint32_t add_interpreted_command(const ir::Command& command);

  static Op op_for(const ir::Expr& expr, ir::BinaryOp op);
  // These methods use only the temporaries numbered `depth` and higher.
  Slot evaluate(ir::ExprId id, std::size_t depth = 0);
  void evaluate_into(Slot result, ir::ExprId id, std::size_t depth);
  void jump_if(ir::ExprId condition, bool expected, Jumps& jumps, std::size_t depth = 0);
  Address jump();
  void copy(Slot to, Slot from);
  void require_within(const ir::Range& allowed, Slot value, const ir::Range& possible);

  std::optional<std::vector<BranchThreshold>> constant_thresholds(const ir::Command& command) const;
  void emit_branch_selection(std::span<const BranchThreshold> thresholds, Op first_test,
                             const ir::AbstractState& enabled);
  void emit_assignment(const ir::Assignment& assignment, const ir::AbstractState& enabled);
  void emit_statements(const ir::Block& block);
  void emit_statements(const ir::Statement& statement);

  Bytecode& bytecode_;
  const ir::Model& model_;
  const ir::ExprPool& pool_;
  std::unordered_map<std::uint64_t, Slot> constants_;  // Keyed by bit pattern.
  std::vector<Slot> temporaries_;
  Address last_jump_target_ = 0;  // The last address that is a jump target or starts a routine.
  Address return_false_;
};

}  // namespace assay::simulation
