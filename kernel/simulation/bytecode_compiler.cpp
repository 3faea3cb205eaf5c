#include "kernel/simulation/bytecode_compiler.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "kernel/support/errors.h"
#include "kernel/support/match.h"

namespace assay::simulation {
namespace {

using ir::BinaryOp;

/// The size limit in operators. Inlining a larger expression that many commands share would take too much
/// memory.
constexpr double max_inlined_size = 256;
/// Adding -0.0 changes no value, not even the sign of a zero.
constexpr ir::Value additive_identity = -0.0;

bool is_sum_or_difference(const ir::Binary& binary) {
  return binary.op == BinaryOp::Add || binary.op == BinaryOp::Subtract;
}

}  // namespace

BytecodeCompiler::BytecodeCompiler(Bytecode& bytecode)
    : bytecode_(bytecode),
      model_(bytecode.model_),
      pool_(model_.expressions),
      return_false_(emit({.op = Op::Return, .a = constant(0)})) {}

Bytecode::Address BytecodeCompiler::emit(const Bytecode::Instruction& instruction) {
  bytecode_.code_.push_back(instruction);
  return next_address() - 1;
}

void BytecodeCompiler::patch_jumps(const Jumps& jumps) {
  for (const Address from : jumps) bytecode_.code_[from].to = last_jump_target_ = next_address();
}

Bytecode::Address BytecodeCompiler::begin_routine() { return last_jump_target_ = next_address(); }

void BytecodeCompiler::end_routine() {
  if (last_jump_target_ == next_address()) emit({Op::Stop});
  bytecode_.code_.back().is_last = true;
}

Bytecode::Slot BytecodeCompiler::constant(ir::Value value) {
  const auto [entry, is_new] =
      constants_.try_emplace(std::bit_cast<std::uint64_t>(value), static_cast<Slot>(bytecode_.slots_.size()));
  if (is_new) bytecode_.slots_.push_back(value);
  return entry->second;
}

Bytecode::Slot BytecodeCompiler::temporary(std::size_t depth) {
  while (temporaries_.size() <= depth) {
    temporaries_.push_back(static_cast<Slot>(bytecode_.slots_.size()));
    bytecode_.slots_.push_back(0);
  }
  return temporaries_[depth];
}

std::uint32_t BytecodeCompiler::add_interpreted_command(const ir::Command& command) {
  bytecode_.interpreted_commands_.push_back(&command);
  return static_cast<std::uint32_t>(bytecode_.interpreted_commands_.size() - 1);
}

Bytecode::Address BytecodeCompiler::jump() {
  return emit({.op = Op::JumpIfEqual, .detail = 1, .a = constant(0), .b = constant(0)});
}

void BytecodeCompiler::copy(Slot to, Slot from) {
  if (to != from) emit({.op = Op::Add, .to = to, .a = from, .b = constant(additive_identity)});
}

void BytecodeCompiler::require_within(const ir::Range& allowed, Slot value, const ir::Range& possible) {
  if (!possible.is_finite() || !allowed.contains(possible))
    emit({.op = Op::CheckRange, .to = value, .a = constant(allowed.low), .b = constant(allowed.high)});
}

/// Picks a native arithmetic instruction if the operation needs no check and cannot give an int a negative
/// zero.
Bytecode::Op BytecodeCompiler::op_for(const ir::Expr& expr, BinaryOp op) {
  const bool is_real = expr.type == ir::Type::Real;
  if (!is_real && expr.range.may_fail) return Op::Binary;
  if (op == BinaryOp::Add) return Op::Add;
  if (op == BinaryOp::Subtract) return Op::Subtract;
  if (op == BinaryOp::Divide) return Op::Divide;
  return op == BinaryOp::Multiply && is_real ? Op::Multiply : Op::Binary;
}

Bytecode::Slot BytecodeCompiler::evaluate(ir::ExprId id, std::size_t depth) {
  const auto& node = pool_[id].node;
  if (const auto* known = std::get_if<ir::Constant>(&node)) return constant(known->value);
  if (const auto* read = std::get_if<ir::Read>(&node)) return static_cast<Slot>(read->variable);
  const auto* unary = std::get_if<ir::Unary>(&node);
  if (unary != nullptr && unary->op == ir::UnaryOp::ToReal) return evaluate(unary->operand, depth);
  evaluate_into(temporary(depth), id, depth);
  return temporary(depth);
}

void BytecodeCompiler::evaluate_into(Slot result, ir::ExprId id, std::size_t depth) {
  const ir::Expr& expr = pool_[id];
  const auto emit_conditional = [&](ir::ExprId condition, const auto& yes, const auto& no) {
    Jumps otherwise;
    jump_if(condition, false, otherwise, depth);
    copy(result, yes());
    const Address done = jump();
    patch_jumps(otherwise);
    copy(result, no());
    patch_jumps({done});
  };
  const auto emit_tree_evaluation = [&] {
    emit({.op = Op::Evaluate, .to = result, .a = static_cast<Slot>(id)});
  };
  if (expr.size > max_inlined_size) {
    emit_tree_evaluation();
    return;
  }
  match(
      expr.node, [](const ir::Constant&) { unreachable(); }, [](const ir::Read&) { unreachable(); },
      [&](const ir::Lookup&) { emit_tree_evaluation(); },
      [&](const ir::Element& element) {
        const auto first = static_cast<Slot>(element.array.first);
        emit({.op = Op::Load, .to = result, .a = first, .b = evaluate(element.subscript, depth)});
      },
      [&](const ir::Unary& unary) {
        emit({Op::Unary, static_cast<std::uint8_t>(unary.op), expr.type, false, result,
              evaluate(unary.operand, depth)});
      },
      [&](const ir::Binary& binary) {
        if (expr.type == ir::Type::Bool) {
          emit_conditional(id, [&] { return constant(1); }, [&] { return constant(0); });
        } else {
          emit({op_for(expr, binary.op), static_cast<std::uint8_t>(binary.op), expr.type, false, result,
                evaluate(binary.lhs, depth), evaluate(binary.rhs, depth + 1)});
        }
      },
      [&](const ir::Select& select) {
        emit_conditional(
            select.condition, [&] { return evaluate(select.yes, depth); },
            [&] { return evaluate(select.no, depth); });
      });
}

void BytecodeCompiler::jump_if(ir::ExprId condition, bool expected, Jumps& jumps, std::size_t depth) {
  const auto compare = [&](Op op, bool outcome, Slot a, Slot b) {
    jumps.push_back(emit({.op = op, .detail = static_cast<std::uint8_t>(outcome), .a = a, .b = b}));
  };
  const ir::Expr& expr = pool_[condition];
  const auto* unary = std::get_if<ir::Unary>(&expr.node);
  const auto* binary = std::get_if<ir::Binary>(&expr.node);
  if (unary != nullptr && unary->op == ir::UnaryOp::Not) {
    jump_if(unary->operand, !expected, jumps, depth);
  } else if (binary == nullptr || expr.size > max_inlined_size) {
    compare(Op::JumpIfEqual, !expected, evaluate(condition, depth), constant(0));
  } else if (binary->op == BinaryOp::And || binary->op == BinaryOp::Or) {
    const bool short_circuit_value = binary->op == BinaryOp::Or;
    Jumps skip_rhs;
    jump_if(binary->lhs, short_circuit_value, short_circuit_value == expected ? jumps : skip_rhs, depth);
    jump_if(binary->rhs, expected, jumps, depth);
    patch_jumps(skip_rhs);
  } else {
    const Slot a = evaluate(binary->lhs, depth);
    const Slot b = evaluate(binary->rhs, depth + 1);
    switch (binary->op) {
      case BinaryOp::Less: compare(Op::JumpIfLess, expected, a, b); break;
      case BinaryOp::LessEqual: compare(Op::JumpIfAtMost, expected, a, b); break;
      case BinaryOp::Equal: compare(Op::JumpIfEqual, expected, a, b); break;
      case BinaryOp::NotEqual: compare(Op::JumpIfEqual, !expected, a, b); break;
      default: unreachable();
    }
  }
}

Bytecode::Address BytecodeCompiler::compile_condition(ir::ExprId condition) {
  const Address routine = begin_routine();
  Jumps if_false;
  jump_if(condition, false, if_false);
  for (const Address from : if_false) bytecode_.code_[from].to = return_false_;
  end_routine();
  return routine;
}

Bytecode::Address BytecodeCompiler::compile_expression(ir::ExprId expression) {
  const Address routine = begin_routine();
  emit({.op = Op::Return, .a = evaluate(expression)});
  return routine;
}

Bytecode::Address BytecodeCompiler::compile_rate(const ir::Command& command) {
  if (command.branches.size() == 1) return compile_expression(command.branches.front().weight);
  const Address routine = begin_routine();
  emit({.op = Op::TotalRate, .to = temporary(0), .a = add_interpreted_command(command)});
  emit({.op = Op::Return, .a = temporary(0)});
  return routine;
}

Bytecode::Address BytecodeCompiler::compile_update(const ir::Command& command) {
  const Address routine = begin_routine();
  ir::AbstractState enabled(model_);
  enabled.assume(command.guard);
  if (!std::ranges::all_of(command.branches, std::ranges::empty, &ir::Branch::random_variables)) {
    emit({.op = Op::ExecuteCommand, .is_last = true, .a = add_interpreted_command(command)});
  } else if (const std::optional<std::vector<BranchThreshold>> thresholds = constant_thresholds(command)) {
    emit_branch_selection(*thresholds, Op::Draw, enabled);
  } else {
    emit({.op = Op::ChooseBranch, .a = add_interpreted_command(command)});
    // ChooseBranch sets the word to 2i for branch i, so the odd number 2i - 1 separates it from branch i - 1.
    std::vector<BranchThreshold> numbered(command.branches.size());
    for (std::uint32_t i = 0; i < numbered.size(); ++i) numbered[i] = {&command.branches[i], 2 * i - 1};
    emit_branch_selection(numbered, Op::JumpIfDrawnLow, enabled);
  }
  return routine;
}

/// Returns the thresholds if the choice of branch depends only on one random word, or if there is no choice.
std::optional<std::vector<BytecodeCompiler::BranchThreshold>> BytecodeCompiler::constant_thresholds(
    const ir::Command& command) const try {
  const std::vector<ir::Branch>& branches = command.branches;
  if (model_.time() == ir::Time::Continuous)
    return branches.size() == 1 ? std::optional(std::vector{BranchThreshold{branches.data(), 0}})
                                : std::nullopt;
  if (!std::ranges::all_of(branches,
                           [&](const ir::Branch& b) { return pool_.constant_value(b.weight).has_value(); }))
    return std::nullopt;
  std::vector<BranchThreshold> thresholds;
  double threshold = 0;
  for (auto branch = branches.begin();
       const WeightedAlternative& alternative : bytecode_.commands_.branch_weights(command, {})) {
    if (alternative.enabled && threshold >= 1) return std::nullopt;
    if (alternative.enabled) thresholds.push_back({&*branch, static_cast<std::uint32_t>(threshold * 0x1p32)});
    threshold += alternative.weight;
    ++branch;
  }
  return thresholds;
} catch (const RunError&) {
  return std::nullopt;  // Invalid weights are an error only in a run that executes the command.
}

void BytecodeCompiler::emit_branch_selection(std::span<const BranchThreshold> thresholds, Op first_test,
                                             const ir::AbstractState& enabled) {
  if (thresholds.size() == 1) {
    for (const ir::Assignment& assignment : thresholds.front().branch->update)
      emit_assignment(assignment, enabled);
    end_routine();
    return;
  }
  const std::size_t half = thresholds.size() / 2;
  const Address if_low = emit({.op = first_test, .a = thresholds[half].lowest_word});
  emit_branch_selection(thresholds.subspan(half), Op::JumpIfDrawnLow, enabled);
  patch_jumps({if_low});
  emit_branch_selection(thresholds.first(half), Op::JumpIfDrawnLow, enabled);
}

void BytecodeCompiler::emit_assignment(const ir::Assignment& assignment, const ir::AbstractState& enabled) {
  const auto variable = static_cast<Slot>(assignment.variable);
  const ir::Range& allowed = model_[assignment.variable].range;
  const ir::Range possible = enabled.range_of(assignment.value);
  const ir::Expr& expr = pool_[assignment.value];
  // Most updates add or subtract a constant, and the guard keeps the result in range.
  const auto* sum = std::get_if<ir::Binary>(&expr.node);
  if (sum != nullptr && is_sum_or_difference(*sum) && expr.type == ir::Type::Int && !expr.range.may_fail &&
      allowed.contains(possible)) {
    if (const std::optional<ir::Value> amount = pool_.constant_value(sum->rhs)) {
      const Slot addend = constant(sum->op == BinaryOp::Add ? *amount : -*amount);
      emit({.op = Op::DeferAssignment, .to = variable, .a = evaluate(sum->lhs), .b = addend});
      return;
    }
  }
  const Slot value = evaluate(assignment.value);
  if (allowed.is_finite()) require_within(allowed, value, possible);
  emit({.op = Op::DeferAssignment, .to = variable, .a = value, .b = constant(additive_identity)});
}

Bytecode::Address BytecodeCompiler::compile_block(const ir::Block& block) {
  const Address routine = begin_routine();
  emit_statements(block);
  end_routine();
  return routine;
}

void BytecodeCompiler::emit_statements(const ir::Block& block) {
  for (const ir::Statement& statement : block) emit_statements(statement);
}

void BytecodeCompiler::emit_statements(const ir::Statement& statement) {
  const auto checked = [&](ir::VarId variable, ir::ExprId expression, std::size_t depth) {
    const Slot value = evaluate(expression, depth);
    require_within(model_[variable].range, value, pool_[expression].range);
    return value;
  };
  match(
      statement.node, [](const ir::Draw&) { unreachable(); }, [](const ir::Call&) { unreachable(); },
      [](const ir::Probe&) {},
      [&](const ir::Assignment& a) { copy(static_cast<Slot>(a.variable), checked(a.variable, a.value, 0)); },
      [&](const ir::ElementAssignment& a) {
        const ir::VarId first = a.target.array.first;
        const Slot place = evaluate(a.target.subscript);
        emit({.op = Op::Store, .to = static_cast<Slot>(first), .a = checked(first, a.value, 1), .b = place});
      },
      [&](const ir::If& branch) {
        Jumps skipping;
        jump_if(branch.condition, false, skipping);
        emit_statements(branch.then);
        if (!branch.otherwise.empty()) {
          patch_jumps(std::exchange(skipping, {jump()}));
          emit_statements(branch.otherwise);
        }
        patch_jumps(skipping);
      },
      [&](const ir::While& loop) {
        const Address head = next_address();
        Jumps done;
        jump_if(loop.condition, false, done);
        emit_statements(loop.body);
        const Address back = jump();
        bytecode_.code_[back].to = head;
        patch_jumps(done);
      },
      [&](const ir::Check& check) { require_within({1, 1}, evaluate(check.condition), {0, 1}); },
      [&](const ir::Decide& decide) { emit({.op = Op::Return, .a = evaluate(decide.satisfied)}); });
}

}  // namespace assay::simulation
